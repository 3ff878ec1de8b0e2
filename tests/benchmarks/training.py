"""Pre-training speed, against `BertForPreTraining` under `Trainer` on the same pairs."""

import time
from dataclasses import replace
from tempfile import TemporaryDirectory

import torch
import transformers

from bertdemo.model.config import IS_NEXT
from bertdemo.paths import BUNDLED_MODEL, SAMPLES
from bertdemo.training.data import gather, read_source
from bertdemo.training.dataset import StageDataset
from bertdemo.training.files import find_files
from bertdemo.training.loop import Budget, Trainer
from bertdemo.training.masking import Masking
from bertdemo.training.recipes import BUNDLED, Stage
from bertdemo.training.sources import Style
from bertdemo.training.start import new_objective
from tests.benchmarks.measuring import bundled

STEPS, WARM_UP = 6, 2
STAGE = Stage("pre-training", 1, 32, {"text": 1}, Style(max_tokens=128))


def run():
    data = gather([read_source(file, bundled().tokenizer) for file in find_files([SAMPLES])], [], {})
    fast, slow = ours(replace(data, held_out=[])), theirs(data)
    print(f"\nPre-training: {fast:,.0f} tokens a second, against {slow:,.0f} ({fast / slow:.1f}×).")


def speed(marks):
    (start, before), (end, after) = marks[WARM_UP - 1], marks[-1]
    return (after - before) / (end - start)


def ours(data):
    recipe = replace(BUNDLED, stages=(STAGE,))
    trainer = Trainer(new_objective(recipe, data, 0), recipe, data, 0, torch.device("cpu"))
    return speed([(time.perf_counter(), trainer.progress.tokens) for _ in trainer.run(Budget(STEPS))])


def theirs(data):
    unmasked = StageDataset(replace(STAGE, style=replace(STAGE.style, masking=Masking(rate=0))), data.train, 0, 512)
    rows = [
        {
            "input_ids": example.ids,
            "token_type_ids": example.segments,
            "next_sentence_label": example.targets.get("next_sentence", [(0, IS_NEXT)])[0][1],
        }
        for step in range(STEPS)
        for example in unmasked.examples(step)
    ]
    marks = []

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, _arguments, state, _control, **_):
            marks.append((time.perf_counter(), state.num_input_tokens_seen))

    config = transformers.BertConfig.from_pretrained(
        BUNDLED_MODEL, hidden_dropout_prob=0, attention_probs_dropout_prob=0
    )
    collator = transformers.DataCollatorForLanguageModeling(transformers.AutoTokenizer.from_pretrained(BUNDLED_MODEL))
    with TemporaryDirectory() as folder:
        settings = transformers.TrainingArguments(
            folder,
            per_device_train_batch_size=STAGE.examples,
            max_steps=STEPS,
            use_cpu=True,
            save_strategy="no",
            disable_tqdm=True,
            include_num_input_tokens_seen="non_padding",
        )
        trainer = transformers.Trainer(
            transformers.BertForPreTraining(config), settings, collator, rows, callbacks=[Clock()]
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return speed(marks)
