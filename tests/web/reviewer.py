"""A reviewer at the desk, who uses only the mouse or only the keyboard."""

from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=60_000)

BUTTONS = {
    "r": ("summary", "reading"),
    "d": ("summary", "Dismiss"),
    "m": ("summary", "Mark"),
    "a": ("summary", "Accept"),
    "s": ("summary", "Send back"),
    "w": ("summary", "Withdraw"),
    "c": ("summary", "Comment"),
    "g": ("summary", "Assign"),
    "u": (".done button", "Undo"),
    "n": ("a.button", ""),
}


class Reviewer:
    def __init__(self, page, keyboard=False):
        self.page, self.keyboard = page, keyboard

    @property
    def heading(self):
        return self.page.get_by_role("heading", level=1)

    @property
    def memo(self):
        return self.heading.inner_text().split()[-1]

    @contextmanager
    def moving_on(self):
        with self.page.expect_navigation(wait_until="load"):
            yield

    def choose(self, key):
        """The action that has this key."""
        if self.keyboard:
            return self.page.keyboard.press(key)
        selector, words = BUTTONS[key]
        control = self.page.locator(f"{selector}:visible", has_text=words).first
        if not control.evaluate("it => it.tagName == 'SUMMARY' && it.parentElement.open"):
            control.click()

    def go(self, key):
        with self.moving_on():
            self.choose(key)

    def fill(self, key, **fields):
        """Open a form and fill it in. A list's value is the first words of a choice."""
        self.choose(key)
        form = self.page.locator(f'details[open]:has(> [data-key="{key}"]) > form').first
        for name, value in fields.items():
            self._enter(form.locator(f"[name={name}]"), str(value))
        return form

    def send(self, form):
        if self.keyboard:
            self.page.keyboard.press("Enter")
        else:
            form.get_by_role("button").first.click()

    def record(self, key, **fields):
        form = self.fill(key, **fields)
        with self.moving_on():
            self.send(form)

    def _enter(self, field, value):
        kind = field.evaluate("it => it.type")
        if not self.keyboard:
            if kind == "select-one":
                label = field.locator("option", has_text=value).first.inner_text()
                return field.select_option(label=label)
            return field.fill(value)
        for _ in range(12):
            if field.evaluate("it => it === document.activeElement"):
                break
            self.page.keyboard.press("Tab")
        expect(field).to_be_focused()
        if kind == "date":
            year, month, day = value.split("-")
            value = month + day + year
        elif kind != "select-one":
            self.page.keyboard.press("Control+a")
            self.page.keyboard.press("Delete")
        self.page.keyboard.type(value)

    def deal_with(self, case):
        """One step, as someone who has read the attachments would take it."""
        shown = self.page.locator("main").inner_text()
        if case is None:
            self.record("w", why="The row is a placeholder, and no credit.")
        elif "Waits for a reading" in shown:
            self.record("r", **_reading_of(case))
        elif case.defect or "Duplicate." in shown:
            self.record("s", **({} if "Hold" in shown else {"why": "The evidence differs."}))
        elif self.heading.inner_text().startswith("Review"):
            self.record("d", why="Checked against the attachment.")
        else:
            self.record("a", why="The attachment bears the credit out.")


def _reading_of(case):
    grants = [says for says in case.labels if says["establishes"] not in ("nothing", "refusal")]
    if not grants or any(says["establishes"] == "refusal" for says in case.labels):
        return {"reason": "No grounds"}
    names = {"closing_day": "period_end", "quantity": "quantity", "amount": "amount"}
    figures = {field: grants[0][name] for name, field in names.items() if name in grants[0]}
    return {"reason": grants[0]["establishes"].replace("-", " ").capitalize(), **figures}
