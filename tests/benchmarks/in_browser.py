"""From a click or a key to the painted result, timed inside Chromium."""

from functools import partial
from itertools import cycle

from playwright.sync_api import sync_playwright

from bertdemo.ui.tabs.special_tokens import LESSONS
from tests.benchmarks.measuring import LENGTHS, REPEATS, arguments, by_length, medians, print_table, ratios, words
from tests.browsing import Student, launch_chromium
from tests.serving import running, serving

OUR_TABS = {
    "fill_mask": ("mask", ["text"]),
    "next_sentence": ("next", ["first", "second"]),
    "attention": ("attention", ["text"]),
    "answer": ("answer", ["question", "passage"]),
}

SETTLING_MILLISECONDS = 300  # the contestant before may still be animating, on the same two cores

# Act, wait until the element that is watched shows the answer, and then wait for the frame that paints it.
TIME = """async ([control, value, watched]) => {
  const shown = (part = document.querySelector(watched)) => part?.value ?? part?.ariaBusy ?? part?.textContent;
  const target = document.querySelector(control), start = performance.now();
  if (value === null) target.click();
  else { target.value = value; target.dispatchEvent(new Event("input", { bubbles: true })); }
  const before = shown();
  while (shown() === before) await new Promise((done) => setTimeout(done));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


class Ours:
    def __init__(self, page, url):
        self.page, self.heads = page, cycle("123456")
        page.goto(url)

    def open(self, tab, **inputs):
        self.page.evaluate(
            "(inputs) => { location.hash = new URLSearchParams(inputs); }",
            {"tab": tab, "second": "", **inputs} if tab == "attention" else {"tab": tab, **inputs},
        )
        self.page.wait_for_timeout(300)
        self.student = Student(self.page, tab).wait()

    def time(self, control, value=None):
        view = f"#view-{self.student.tab}"
        self.page.wait_for_timeout(SETTLING_MILLISECONDS)
        return self.page.evaluate(TIME, [f"{view} {control}", value, view])

    def ask(self, task, values):
        *others, last = OUR_TABS[task][1]
        self.student.fill(**dict(zip(others, values, strict=False)))
        return self.time(f"[name={last}]", values[-1])

    def change_head(self, _):
        return self.time("[name=head]", next(self.heads))


class Plain:
    def __init__(self, page, url):
        self.page, self.heads = page, cycle("123456")
        page.goto(url)

    def ask(self, task, values):
        for number, value in enumerate(values):
            self.page.locator(f"#{task} .input :is(textarea, input)").nth(number).fill(value)
        return self._time(task, ".run", None)

    def change_head(self, _):
        return self._time("attention", ".block:nth-child(3) [type=range]", next(self.heads))

    def _time(self, task, control, value):
        self.page.wait_for_timeout(SETTLING_MILLISECONDS)
        watched = ".gtitle" if task == "attention" else ".ticket :is(textarea, input)"
        return self.page.evaluate(TIME, [f"#{task} {control}", value, f"#{task} {watched}"])


def run():
    app = ("-m", "tests.benchmarks.baseline_app")
    with (
        serving() as our_server,
        running(*app) as baseline_server,
        running(*app, "idle") as idle_server,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright)
        ours, baseline, idle = (
            Ours(browser.new_page(), our_server.url),
            Plain(browser.new_page(), baseline_server.url),
            Plain(browser.new_page(), idle_server.url),
        )
        print_table(
            "To the painted result, at 12 / 128 / 400 tokens",
            ["action", "ours, ms", "baseline, ms", "× baseline"],
            compared(ours, baseline),
        )
        nothing = medians([partial(idle.ask, "fill_mask")], partial(arguments, "fill_mask", 12), REPEATS[12])
        print_table(
            "Other actions, on a short input",
            ["action", "ms"],
            [["a Gradio app that does nothing", by_length(nothing)], *others(ours)],
        )
        ours.open("attention")
        with ours.page.expect_response("**/component_server/") as sent:
            ours.ask("attention", arguments("attention", 128))
        print(f"\nAttention at 128 tokens, with the overview, sends {len(sent.value.body()) / 1000:.0f} kB.")


def compared(ours, baseline):
    for task, (tab, _) in OUR_TABS.items():
        ours.open(tab)
        baseline.page.get_by_role("tab", name=task).click()
        asked, changed = [], []
        for length in LENGTHS:
            asked.append(
                medians(
                    [partial(app.ask, task) for app in (ours, baseline)],
                    partial(arguments, task, length),
                    REPEATS[length],
                )
            )
            if task == "attention":
                changed.append(medians([ours.change_head, baseline.change_head], tuple, REPEATS[length]))
        for title, times in {task: asked, "change of head": changed}.items():
            if times:
                fast, slow = zip(*times, strict=True)
                yield [title, by_length(fast), by_length(slow), ratios(slow, fast)]


def others(ours):
    def timed(title, control, make_value=lambda: None):
        return [title, by_length(medians([partial(ours.time, control)], make_value, 7))]

    for name, lesson in LESSONS.items():
        ours.open("special", step=name, **{f"{name}-guess": "skip"})
        yield timed(f"lesson: {name}", f"[name={next(iter(lesson.fields))}]", partial(words, 10))
    ours.open("meaning", words="bank")
    yield timed(
        "word meaning, four sentences", "[name=sentences]", lambda: "\n".join(f"{words(9)} bank" for _ in range(4))
    )
    for task, field in {"sentiment": "review", "tag": "sentence", "inference": "premise"}.items():
        ours.open("tasks", task=task)
        yield timed(task, f"[name={field}]", partial(words, 10))
    ours.open("training")
    yield timed("next batch of training data", ".primary")
