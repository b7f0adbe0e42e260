// Keeps the dashboard current while it is in view. Where `mcplings start` did not start the server, it stays as stored.
(() => {
  const EVERY_MS = 3000;
  const board = document.currentScript?.previousElementSibling;
  const config = document.getElementById("jupyter-config-data");
  if (!board || !config) return;
  const { baseUrl } = JSON.parse(config.textContent);
  const address = `${baseUrl}mcplings/dashboard`;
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
    }
    [...board.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused)?.focus({ preventScroll: true });
  }

  async function practise(button) {
    const card = button.closest("[data-family]");
    const { family } = card.dataset;
    const query = new URLSearchParams({ family, seed: button.dataset.seed ?? "", stamp: board.dataset.stamp });
    const headers = { "X-XSRFToken": document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "" };
    const reply = await fetch(`${baseUrl}mcplings/practice?${query}`, { method: "POST", headers })
      .then((response) => ([200, 409].includes(response.status) ? response.json() : {}))
      .catch(() => ({}));
    card.querySelector("[role=alert]")?.remove();
    const added = document.createElement("p");
    if (reply.path) {
      // JupyterLab runs the command that a trusted output's element names, when that is clicked.
      added.dataset.commandlinkerCommand = "docmanager:open";
      added.dataset.commandlinkerArgs = JSON.stringify({ path: reply.path });
      board.appendChild(added).click();
      added.remove();
    } else {
      added.role = "alert";
      added.textContent = `${reply.message ?? "The button does not work here."} Run %practice ${family} in a new cell.`;
      card.append(added);
    }
  }

  let practising = false;
  board.addEventListener("click", (event) => {
    const button = event.target.closest("[data-family] button");
    if (!button || practising) return;
    practising = true;
    practise(button).finally(() => (practising = false));
  });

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
