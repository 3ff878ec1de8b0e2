// A view sends its inputs to Python and shows the HTML that comes back. One request is out at a time,
// and whatever changed meanwhile goes next, so the last input always wins.

const SHARED_INPUTS = ["lang", "model"];
const RETRY_MILLISECONDS = 1500;

const views = new Map();
const sharedInputs = {};
let openTab = "mask";
let pageLanguage = "en";
let plotlyLoaded;
let addressTimer;

class View {
  inputs = {};
  stale = true;
  waiting = false;
  action = "";

  constructor(name) {
    this.name = name;
  }

  set(values) {
    // Once anything is touched, the example belongs to the visitor and no longer follows the language.
    for (const box of this.root?.querySelectorAll("textarea") ?? []) this.inputs[box.name] ??= box.value;
    for (const [name, value] of Object.entries(values)) {
      (SHARED_INPUTS.includes(name) ? sharedInputs : this.inputs)[name] = value;
    }
    this.showTexts();
    if (SHARED_INPUTS.some((name) => name in values)) refreshAll();
    else this.refresh();
  }

  async refresh() {
    this.stale = true;
    this.root?.setAttribute("aria-busy", "true");
    if (this.waiting || !this.root?.clientWidth) return;
    this.waiting = true;
    clearTimeout(this.timer);
    clearTimeout(addressTimer); // a new address keeps the browser busy, on the cores that the model needs
    try {
      while (this.stale) {
        const action = this.action;
        [this.stale, this.action] = [false, ""];
        const reply = await this.ask({ action });
        if (reply.html !== undefined) await this.show(reply);
        else if (reply.retry) {
          this.action ||= action;
          this.timer = setTimeout(() => this.refresh(), RETRY_MILLISECONDS);
        }
      }
    } finally {
      this.waiting = false;
      this.root.setAttribute("aria-busy", "false");
    }
    rememberAddress();
  }

  async ask(more) {
    const held = [...this.root.querySelectorAll("[data-large]")].map((part) => part.dataset.key);
    const inputs = { ...this.inputs, ...sharedInputs };
    const request = { view: this.name, inputs, languages: navigator.languages.join(), held, ...more };
    const reply = await this.server.ask(request).catch(() => null);
    const answered = reply?.language || reply?.problem;
    document.body.classList.toggle("server-silent", !answered);
    // Without an answer the result on show is for an older input, and is dimmed.
    this.root.classList.toggle("outdated", !reply?.language && !more.download);
    if (reply?.problem) this.root.dataset.problem = reply.problem;
    else delete this.root.dataset.problem;
    return answered ? reply : {};
  }

  async show({ html, language }) {
    const wanted = document.createElement("template");
    wanted.innerHTML = html;
    const wasPolling = this.root.querySelector("[data-poll]");
    const revealed = this.root.querySelector("[data-reveal]")?.dataset.reveal;
    morphChildren(this.root, wanted.content);
    this.showTexts();
    if (!this.stale) this.showChoices();
    if (this.name === "header" && language !== pageLanguage) {
      document.documentElement.lang = pageLanguage = language;
      this.navigate({ language, tab: openTab });
    }
    if (this.root.querySelector(".figure")) await loadPlotly().then(() => drawFigures(this.root));
    else if (this.name === openTab) setTimeout(loadPlotly, 300);
    scrollToAnswers(this.root);
    const reveal = this.root.querySelector("[data-reveal]");
    if (reveal && reveal.dataset.reveal !== revealed) reveal.scrollIntoView({ block: "nearest", behavior: "smooth" });
    const poll = this.root.querySelector("[data-poll]");
    if (poll) this.timer = setTimeout(() => this.refresh(), poll.dataset.poll);
    else if (wasPolling) refreshAll(this); // a model has arrived
  }

  showTexts() {
    for (const box of this.root?.querySelectorAll("textarea") ?? []) {
      const text = this.inputs[box.name] ?? box.dataset.default;
      if (box.value !== text) box.value = text;
    }
  }

  showChoices() {
    for (const slider of this.root.querySelectorAll("[type=range]")) slider.value = slider.defaultValue;
    for (const box of this.root.querySelectorAll("[type=checkbox]")) box.checked = box.defaultChecked;
    for (const option of this.root.querySelectorAll("option[selected]")) option.selected = true;
  }
}

function viewNamed(name) {
  if (!views.has(name)) views.set(name, new View(name));
  return views.get(name);
}

function mountView(name, root, server, navigate) {
  const view = Object.assign(viewNamed(name), { root, server, navigate, stale: true });
  listenToControls(view);
  // A hidden tab has no width, and waits until it is opened.
  let wasShown = false;
  new ResizeObserver(() => {
    const appeared = root.clientWidth > 0 && !wasShown;
    wasShown = root.clientWidth > 0;
    if (appeared && root.closest("[role=tabpanel]") && !(linkedTab && linkedTab !== name)) {
      [openTab, linkedTab] = [name, null];
      rememberAddress();
    }
    if (appeared && view.stale) view.refresh();
  }).observe(root);
  if (name !== "header") return;
  if (linkedTab) showTab(linkedTab);
  setTimeout(() => (linkedTab = null), 3000); // a link may name a tab that does not exist
  new MutationObserver(() => window.Plotly && drawFigures(document.body)).observe(document.body, { attributeFilter: ["class"] });
}

function refreshAll(except) {
  for (const view of views.values()) if (view !== except) view.refresh();
}

function showTab(tab) {
  openTab = tab;
  const { navigate } = viewNamed("header");
  if (navigate) navigate({ language: pageLanguage, tab });
  else linkedTab = tab; // the page is still loading
}

function loadPlotly() {
  return (plotlyLoaded ??= new Promise((onload, fail) => {
    const onerror = () => fail((plotlyLoaded = undefined));
    const src = `${window.gradio_config.root}/bertdemo/plotly.min.js`;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
}

function scrollToAnswers(root) {
  for (const box of root.querySelectorAll(".tokens, .passage")) {
    if (box.scrollHeight <= box.clientHeight + 4) continue;
    const { top, bottom } = box.getBoundingClientRect();
    const tops = [...box.querySelectorAll(".read, mark")].map((part) => part.getBoundingClientRect().top);
    if (tops.length && !tops.some((at) => at >= top && at < bottom - 16)) box.scrollTop += tops[0] - top - 30;
  }
}

// The inputs go after the #, so a link has no length limit on the server and its text stays out of logs.
function linkToView() {
  const inputs = new URLSearchParams({ tab: openTab, ...viewNamed(openTab).inputs, ...sharedInputs });
  for (const name of ["model", "compare"]) if (inputs.get(name)?.startsWith("~")) inputs.delete(name); // a visitor's own
  return `${location.href.split("#")[0]}#${inputs}`;
}

function rememberAddress() {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(history.state, "", linkToView()), 400);
}

function readAddress(address) {
  const { tab, ...inputs } = Object.fromEntries(new URLSearchParams(new URL(address).hash.slice(1)));
  if (tab) viewNamed(tab).inputs = {};
  viewNamed(tab ?? openTab).set(inputs);
  return tab;
}

let linkedTab = readAddress(location.href);
addEventListener("hashchange", ({ newURL }) => showTab(readAddress(newURL) ?? openTab));
