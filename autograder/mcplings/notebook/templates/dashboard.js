// Keeps the dashboard current while it is in view. Where `mcplings start` did not start the server, it stays as stored.
(() => {
  const EVERY_MS = 3000;
  const board = document.currentScript?.previousElementSibling;
  const config = document.getElementById("jupyter-config-data");
  if (!board || !config) return;
  const address = `${JSON.parse(config.textContent).baseUrl}mcplings/dashboard`;
  const links = () => [...board.querySelectorAll("a[data-path]")];
  // JupyterLab makes links open in a tab only as it draws an output, so later links pass their clicks to those.
  const drawn = new Map(links().map((link) => [link.dataset.path, link]));

  function show(html) {
    const fresh = new DOMParser().parseFromString(html, "text/html").querySelector(".mcplings-board");
    const focused = board.contains(document.activeElement) && document.activeElement.dataset.key;
    board.dataset.stamp = fresh.dataset.stamp;
    board.replaceChildren(...fresh.childNodes);
    for (const link of links()) {
      link.addEventListener("click", (event) => {
        event.preventDefault();
        drawn.get(link.dataset.path)?.click();
      });
      if (link.dataset.key === focused) link.focus({ preventScroll: true });
    }
  }

  const notice = Object.assign(document.createElement("div"), { className: "notice" });
  function warn(cause) {
    notice.textContent = `This page may be out of date. ${cause}`;
    board.querySelector(".top").after(notice);
  }

  let asking = false;
  async function refresh() {
    if (asking || document.hidden || !board.offsetParent) return;
    asking = true;
    try {
      const response = await fetch(`${address}?stamp=${board.dataset.stamp}`);
      if (response.status === 409) warn((await response.json()).message);
      else notice.remove();
      if (response.redirected || [403, 404].includes(response.status)) stop();
      else if (response.status === 200) show(await response.text());
    } catch {
      // The server is away, which JupyterLab reports itself. The next turn tries again.
    } finally {
      asking = false;
    }
  }

  const timer = setInterval(refresh, EVERY_MS);
  const cameIntoView = new IntersectionObserver(refresh);
  cameIntoView.observe(board);
  function stop() {
    clearInterval(timer);
    cameIntoView.disconnect();
  }
})();
