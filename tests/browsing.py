"""Drive the page in Chromium, for the tests and the benchmarks."""

import shutil


def launch_chromium(playwright):
    """The one on the PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    return playwright.chromium.launch(executable_path=next(found, None))


class Student:
    """Each action returns once the open tab shows its result."""

    def __init__(self, page, tab):
        self.page, self.tab = page, tab

    @property
    def view(self):
        return self.page.locator(f"#view-{self.tab}")

    def wait(self, tab=None):
        self.tab = tab or self.tab
        self.page.wait_for_selector(f"#view-{self.tab}[aria-busy=false]:visible", timeout=60_000)
        return self

    def fill(self, **inputs):
        for name, value in inputs.items():
            self.view.locator(f"[name={name}]").fill(str(value))
        return self.wait()

    def click(self, text, tab=None):
        self.view.locator("button, label, summary").filter(has_text=text).first.click()
        return self.wait(tab)

    def click_token(self, text):
        self.view.locator("button.token").get_by_text(text, exact=True).first.click()
        return self.wait()

    def texts(self, selector):
        return [text.strip() for text in self.view.locator(selector).all_text_contents()]

    def shares(self, selector=".bar .value"):
        return [float(text.strip("<>%")) / 100 for text in self.texts(selector)]

    def plotted(self, name, field, trace=0):
        """What Plotly really drew."""
        read = "(plot, [field, at]) => Array.from(plot._fullData[at][field], (row) => row?.buffer ? [...row] : row)"
        return self.view.locator(f".figure[data-key={name}]").evaluate(read, [field, trace])

    def download(self, text):
        with self.page.expect_download() as started:
            self.click(text)
        return started.value.path()
