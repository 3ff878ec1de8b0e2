"""Plain text, however its lines are broken, as a stream of sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bertdemo.text.limits import is_blank
from bertdemo.text.sentences import is_finished, split_sentences

END_OF_DOCUMENT = ""

_SHORTEST_WRAPPED_LINE = 30  # in bytes, which weighs a Chinese character at three letters
_LONGEST_SENTENCE = 2000
_RUN_OF_WORDS = re.compile(r"\S.{0,299}(?=\s|$)|\S{1,300}")


def read_sentences(lines: Iterable[str]) -> Iterator[str]:
    """Yield each sentence, and END_OF_DOCUMENT where a blank line or the end of the text follows one."""
    lines = iter(lines)
    opening = list(islice(lines, 200))
    # Without full stops to go by, a line break is the only sign of where a sentence ends.
    punctuated = 10 * sum(is_finished(line) or len(split_sentences(line)) > 1 for line in opening) >= sum(
        not is_blank(line) for line in opening
    )
    lines = chain(opening, lines, [""])
    if not punctuated:  # examples start where sentences do, so the rest of an endless one would never be seen
        lines = (run for line in lines for run in _RUN_OF_WORDS.findall(line) or [""])
    unfinished, previous = "", ""
    for line in map(str.strip, lines):
        if is_blank(line):
            if unfinished:
                yield from (unfinished, END_OF_DOCUMENT)
            unfinished = ""
            continue
        if unfinished and not (punctuated and _may_run_on(previous, line) and len(unfinished) < _LONGEST_SENTENCE):
            yield unfinished
            unfinished = ""
        *finished, unfinished = split_sentences(f"{unfinished} {line}".lstrip())
        yield from finished
        previous = line


def _may_run_on(line: str, following: str) -> bool:
    """A short line before a capital is a heading or a list item, and any other may be hard-wrapped."""
    return len(line.encode()) >= _SHORTEST_WRAPPED_LINE or following[0].islower()
