"""The bar above the tabs, and the line below them."""

from bertdemo.ui.language import LANGUAGES, say
from bertdemo.ui.markup import Html, element, joined
from bertdemo.ui.visit import Visit


def header(visit: Visit) -> Html:
    models = visit.model_titles
    if visit.model_key not in models:  # from another server's link
        models = {visit.model_key: "?"} | models
    return joined(
        element(
            "header",
            element("h1", say("Learn BERT")),
            visit.form.menu("model", say("Model"), models),
            visit.form.menu("lang", say("Language"), LANGUAGES),
            element("button.link", say("Link to this view"), data_share=True),
        ),
        element("input.shared-link", readonly=True, aria_label=say("Link to this view")),
        element(
            "p.problem.offline",
            say("The server did not answer. It may be stopped, or the text may be far too long."),
            role="alert",
        ),
    )


def footer(_visit: Visit) -> Html:
    return element(
        "footer.note",
        say(
            "Every number comes from the model. It is small, it makes mistakes, and it repeats the biases of the text "
            "that it learned from."
        ),
    )
