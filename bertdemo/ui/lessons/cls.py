"""Lessons on [CLS]: a summary, the place that is read, and why it may stand first."""

from bertdemo.errors import message
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.experiments.cls import shuffle, similarity_by_layer, verdict_by_position
from bertdemo.ui import figures
from bertdemo.ui.evidence import evidence
from bertdemo.ui.form import Form, setter
from bertdemo.ui.language import say
from bertdemo.ui.lessons.input import PLAIN_FIELDS, read_text
from bertdemo.ui.lessons.lesson import Lesson, Outcome, movement, yes_or_no
from bertdemo.ui.lessons.sep import PAIR_FIELDS, read_fields
from bertdemo.ui.markup import Html, element
from bertdemo.ui.strip import strip
from bertdemo.ui.widgets import bar, card, note

_SAME = 0.9999
_UNMOVED = 0.005


def _summary(model: Bert, form: Form) -> Outcome:
    first, second = (read_text(model, form.text(name)) for name in ("one", "other"))
    cosines = similarity_by_layer(model, first, second)
    curve = figures.line(
        "[CLS]", range(len(cosines)), cosines, 0, mode="lines+markers", hovertemplate="%{x}: %{y:.3f}<extra></extra>"
    )
    title = say("The two [CLS] vectors, layer by layer")
    axes = {"xaxis": figures.axis(say("Layer (0 is the embeddings)"), dtick=1), "yaxis": figures.axis(say("cosine"))}
    parting = next((layer for layer, cosine in enumerate(cosines) if cosine < _SAME), None)
    return Outcome(
        say("Each text starts with [CLS]. When do the two [CLS] vectors differ?"),
        {"start": say("from the start"), "later": say("only after some layers"), "never": say("never")},
        "never" if parting is None else "later" if parting else "start",
        card(say("Two texts"), strip(first, read=[0]), strip(second, read=[0])),
        card(title, figures.figure("summary", title, [curve], 250, xaxis=axes["xaxis"], yaxis=axes["yaxis"])),
        say(
            "Their cosine is {first:.3f} on the way in, {lowest:.3f} at its lowest and {last:.3f} on the way out. "
            "[CLS] has no meaning of its own: all that it holds at the end, it gathered from the text by attention.",
            first=cosines[0],
            lowest=min(cosines),
            last=cosines[-1],
        ),
        evidence(model, "cls_similarity", say("cosine"), None, ".2f"),
    )


def _position(model: Bert, form: Form) -> Outcome:
    pair = read_fields(model, form)
    shares = verdict_by_position(model, pair)
    agreeing = sum((share >= 0.5) == (shares[0] >= 0.5) for share in shares[1:])
    titles = {"cls": say("at [CLS]"), "words": say("at a word"), "last": say("at the last [SEP]")}
    return Outcome(
        say(
            "We give the next sentence head another token's vector in place of [CLS]. Does every position give the "
            "same verdict?"
        ),
        yes_or_no(),
        "yes" if agreeing == len(shares) - 1 else "no",
        card(say("Read at [CLS]"), strip(pair, read=[0]), bar("IsNext", shares[0])),
        card(
            say("Read at each position"),
            strip(pair, shades=shares, captions=movement(shares), legend=False),
            note(say("Under each token: the probability of IsNext, if it is read there.")),
        ),
        say(
            "{count} of the other {total} positions agree with [CLS]. The head was trained on [CLS] alone, so no "
            "other vector had to carry the verdict.",
            count=agreeing,
            total=len(shares) - 1,
        ),
        evidence(model, "position", say("verdict right (chance is 50%)"), titles),
    )


def _shuffle(model: Bert, form: Form) -> Outcome:
    encoding, draw = read_text(model, form.text("plain")), form.place("draw", range(10**6), 0)
    shuffled = shuffle(model, encoding, draw)
    titles = {"with_positions": say("With positions"), "without_positions": say("With one position id for all")}

    def side(title: str, moved: list[float]) -> Html:
        return card(
            title,
            strip(
                shuffled.encoding,
                read=[0],
                shades=[min(1, share) for share in moved],
                captions=movement(moved),
                legend=False,
            ),
        )

    return Outcome(
        say("We give every token the same position id, then shuffle the words. Does the [CLS] vector change?"),
        yes_or_no(),
        "yes" if shuffled.without_positions[0] > _UNMOVED else "no",
        element(
            "div.stack",
            card(say("In order"), strip(encoding, read=[0]), setter(say("Shuffle again"), {"draw": draw + 1})),
            side(titles["with_positions"], shuffled.with_positions),
            note(say("Under each token: how far its output vector moved, as a share of its length.")),
        ),
        side(titles["without_positions"], shuffled.without_positions),
        say(
            "[CLS] moves by {placed:.1%} with positions and by {unplaced:.1%} without, while each word's vector goes "
            "along with its word. Attention reaches every token in one step and knows order only from the position "
            "embeddings, so [CLS] loses nothing by standing first.",
            placed=shuffled.with_positions[0],
            unplaced=shuffled.without_positions[0],
        ),
        evidence(model, "shuffle", say("mean movement"), titles, ".1%"),
    )


LESSONS = (
    Lesson(
        "summary", message("A summary"), "summary", {"one": message("Text A"), "other": message("Text B")}, _summary
    ),
    Lesson("position", message("Read elsewhere"), "next", PAIR_FIELDS, _position),
    Lesson("shuffle", message("Why first?"), "plain", PLAIN_FIELDS, _shuffle),
)
