// The browser's half of show_app: a host for one MCP App. Only tools/call goes on to the kernel.
const MAX_HEIGHT = 800;

function render({ model, el }) {
  const view = Math.random(); // One output can be on the screen twice, and each copy numbers its own requests.
  const frame = document.createElement("iframe");
  const post = (message) => frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const theme = document.body.dataset.jpThemeLight === "false" ? "dark" : "light";

  function fromPage({ source, data }) {
    if (source !== frame.contentWindow || data?.jsonrpc !== "2.0") return;
    const { id, method, params } = data;
    if (method === "ui/initialize") {
      const hostContext = { theme, displayMode: "inline", containerDimensions: { maxHeight: MAX_HEIGHT } };
      const host = { hostInfo: { name: "mcplings", version: "1" }, hostCapabilities: { serverTools: {} } };
      post({ id, result: { protocolVersion: "2026-01-26", ...host, hostContext } });
    } else if (method === "ui/notifications/initialized") {
      post({ method: "ui/notifications/tool-input", params: { arguments: model.get("sent") } });
      post({ method: "ui/notifications/tool-result", params: model.get("result") });
    } else if (method === "ui/notifications/size-changed") {
      if (params?.height > 0) frame.style.height = `${Math.min(Math.ceil(params.height), MAX_HEIGHT)}px`;
    } else if (!method || id === undefined) {
      return;
    } else if (method === "tools/call") {
      model.send({ view, id, params });
    } else {
      post(method === "ping" ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
    }
  }
  const fromKernel = (message) => message.view === view && post(message.reply);

  addEventListener("message", fromPage);
  model.on("msg:custom", fromKernel);
  frame.title = `MCP App for ${model.get("call")}`;
  frame.sandbox = "allow-scripts allow-forms"; // Never allow-same-origin, which would give it the notebook.
  frame.style = "width: 100%; height: 200px; box-sizing: content-box; border: 1px solid #888888; background: white";
  frame.style.maxWidth = "calc(100% - 2px)";
  frame.srcdoc = model.get("document");
  el.append(frame);
  return () => {
    removeEventListener("message", fromPage);
    model.off("msg:custom", fromKernel);
  };
}

export default { render };
