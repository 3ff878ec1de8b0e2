"""The baseline in plain Gradio with default settings. With `idle`, an app that does nothing."""

import sys
from itertools import count

import gradio as gr

_tickets = count(1)


def add_task(name, work, boxes, make_output, make_controls=list):
    """Each answer also changes a ticket, by which a benchmark sees that it has arrived."""
    with gr.Tab(name), gr.Column(elem_id=name):
        inputs = [*(gr.Textbox(elem_classes="input") for _ in range(boxes)), *make_controls()]
        button, output, ticket = gr.Button("Run", elem_classes="run"), make_output(), gr.Textbox(elem_classes="ticket")
        triggers = [button.click, *(control.change for control in inputs[boxes:])]
        gr.on(triggers, lambda *values: (work(*values), next(_tickets)), inputs, [output, ticket], api_name=name)


def add_baseline():
    import plotly.graph_objects as go

    from tests.benchmarks.baseline import Baseline

    baseline = Baseline()

    def heatmap(text, layer, head):
        return go.Figure(go.Heatmap(z=baseline.attention(text)[layer][0, head].numpy()), {"title": str(next(_tickets))})

    add_task("fill_mask", baseline.fill_mask, 1, gr.Label)
    add_task("next_sentence", baseline.next_sentence, 2, gr.Label)
    add_task("attention", heatmap, 1, gr.Plot, lambda: [gr.Slider(0, 11, 0, step=1) for _ in range(2)])
    add_task("answer", baseline.answer, 2, gr.Textbox)


if __name__ == "__main__":
    with gr.Blocks(analytics_enabled=False) as page:
        if "idle" in sys.argv:
            add_task("fill_mask", lambda _: "", 1, gr.Textbox)
        else:
            add_baseline()
    page.launch()
