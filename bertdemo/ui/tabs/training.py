"""Training: make the data, watch a model learn, and see how the bundled one did."""

from bertdemo.errors import message
from bertdemo.ui.lab import bundled, inputs, learning, making_data
from bertdemo.ui.language import say
from bertdemo.ui.markup import Html, element, joined
from bertdemo.ui.visit import Visit
from bertdemo.ui.workbench import Tab, guarded, save_button, workbench


def draw(visit: Visit) -> Html:
    form = visit.form
    parts = {
        "data": say("1. Make the data"),
        "learn": say("2. Watch it learn"),
        "bundled": say("3. How the bundled model was trained"),
    }
    path, part = element("nav.path", form.pills("part", parts)), form.choice("part", parts)
    if part == "bundled":
        lead = element("p.lead", say("The real curves and scores of the model that answers in the other tabs."))
        return joined(lead, path, element("div.result", guarded(bundled.draw)), save_button())
    if part == "data":
        lead_text = say(
            "BERT needs no labels. Plain text is cut into pairs, half of them false, and some tokens are hidden."
        )
        return workbench(
            lead_text, inputs.text_inputs(form), lambda: making_data.draw(visit), inputs.setting_inputs(form), path
        )
    return workbench(
        say("Train a tiny BERT on that data, and watch its losses fall below the level of chance."),
        [inputs.text_inputs(form), learning.run_inputs(form)],
        lambda: learning.draw(visit),
        inputs.setting_inputs(form),
        path,
    )


TAB = Tab(
    "training",
    message("Training"),
    draw,
    defaults=inputs.defaults,
    downloads={"examples": making_data.download, "model": learning.download},
)
