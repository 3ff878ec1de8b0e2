"""Special tokens: a guided path of experiments."""

from bertdemo.errors import message
from bertdemo.ui.examples import example_buttons
from bertdemo.ui.form import setter
from bertdemo.ui.language import said, say
from bertdemo.ui.lessons import cls, input, mask, sep
from bertdemo.ui.lessons.lesson import present
from bertdemo.ui.markup import Html, element
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import note
from bertdemo.ui.workbench import Tab, workbench

LESSONS = {lesson.name: lesson for module in (input, mask, sep, cls) for lesson in module.LESSONS}
_PICKS = {"context": "slot", "first": "border", "second": "border"}  # what an edit to each text outdates


def draw(visit: Visit) -> Html:
    form, names = visit.form, list(LESSONS)
    lesson = LESSONS[form.choice("step", names)]
    chapters = {say("The input"): input.LESSONS, "[MASK]": mask.LESSONS, "[SEP]": sep.LESSONS, "[CLS]": cls.LESSONS}
    path = (
        element(
            "div.pills",
            element("b", title),
            (setter(said(each.title), {"step": each.name}, pressed=each is lesson) for each in lessons),
        )
        for title, lessons in chapters.items()
    )
    following = names[names.index(lesson.name) + 1 :][:1]
    onward = [
        setter([say("Next: {lesson}", lesson=LESSONS[name].title), " →"], {"step": name}, "pill.primary")
        for name in following
    ]
    return workbench(
        say("Take a special token away, and watch what breaks. Guess first. You can edit every text."),
        [form.text_box(name, said(title), resets=_PICKS.get(name, "")) for name, title in lesson.fields.items()],
        lambda: present(lesson, lesson.run(visit.model, form), form, onward),
        [
            example_buttons(lesson.examples, form, resets="border"),
            note(
                say(
                    "These experiments show what this model was trained to expect. They do not show that no other "
                    "design could work."
                )
            ),
        ],
        top=element("nav.path", path),
    )


TAB = Tab("special", message("Special tokens"), draw, examples=tuple(lesson.examples for lesson in LESSONS.values()))
