// Forward typing and clicks to a view. Python says what each control does, in its data attributes.

const LONGEST_FILE_BYTES = 1e6; // well past what the server takes, so that it can say why

function listenToControls(view) {
  const cleared = (control) => Object.fromEntries((control.dataset.resets?.match(/\S+/g) ?? []).map((name) => [name, ""]));

  view.root.addEventListener("input", async ({ target }) => {
    if (target.type === "file") {
      const text = await target.files[0]?.slice(0, LONGEST_FILE_BYTES).text();
      target.value = "";
      if (text !== undefined) view.set({ ...cleared(target), [target.dataset.into]: text });
    } else if (target.name) {
      const value = target.type === "checkbox" ? (target.checked ? "1" : "") : target.value;
      view.set({ ...cleared(target), [target.name]: value });
    }
  });
  view.root.addEventListener("pointclick", ({ target, detail }) => {
    if (target.dataset.click) view.set({ [target.dataset.click]: String(detail) });
  });
  view.root.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    const name = Object.keys(BUTTONS).find((key) => button && key in button.dataset);
    if (name) BUTTONS[name](view, button.dataset[name], button);
  });
}

const BUTTONS = {
  open(_view, tab, button) {
    viewNamed(tab).set(JSON.parse(button.dataset.set));
    showTab(tab);
  },
  set(view, values) {
    view.set(JSON.parse(values));
  },
  toggle(view, name, button) {
    const listed = new Set(view.inputs[name]?.match(/\d+/g));
    if (!listed.delete(button.value)) listed.add(button.value);
    view.set({ [name]: [...listed].join() });
  },
  swap(view, names) {
    const [first, second] = names.split(" ").map((name) => view.root.querySelector(`[name=${name}]`));
    view.set({ [first.name]: second.value, [second.name]: first.value });
  },
  action(view, action) {
    view.action = action;
    view.refresh();
  },
  async download(view, download) {
    const { file, content } = await view.ask({ download });
    if (!file) return;
    // The file exists only in this browser: the server gives it no address.
    const href = URL.createObjectURL(await (await fetch(`data:application/octet-stream;base64,${content}`)).blob());
    Object.assign(document.createElement("a"), { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  },
  share(view) {
    viewNamed(openTab).set({});
    const box = view.root.querySelector(".shared-link");
    box.value = linkToView();
    box.classList.add("shown");
    box.onblur = () => box.classList.remove("shown");
    box.focus();
    box.select();
    navigator.clipboard?.writeText(box.value).catch(() => {}); // where that is refused, the box is there to copy from
  },
};
