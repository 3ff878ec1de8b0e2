"""What a teacher would write instead: the four tasks over `transformers`."""

import torch
import transformers
from transformers import AutoModel, AutoModelForNextSentencePrediction, AutoModelForQuestionAnswering, AutoTokenizer

BERT_BASE = "google-bert/bert-base-uncased"
ANSWERER = "distilbert/distilbert-base-cased-distilled-squad"


class Baseline:
    def __init__(self, source=BERT_BASE, answerer=ANSWERER):
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.tokenizer, self.answer_tokenizer = map(AutoTokenizer.from_pretrained, (source, answerer))
        self.filler = transformers.pipeline("fill-mask", source)
        self.judge = AutoModelForNextSentencePrediction.from_pretrained(source)
        self.encoder = AutoModel.from_pretrained(source, attn_implementation="eager")
        self.answerer = AutoModelForQuestionAnswering.from_pretrained(answerer)

    def fill_mask(self, text):
        return {guess["token_str"]: guess["score"] for guess in self.filler(text)}

    @torch.inference_mode()
    def next_sentence(self, first, second):
        follows = self.judge(**self.tokenizer(first, second, return_tensors="pt")).logits.softmax(-1)[0, 0].item()
        return {"IsNext": follows, "NotNext": 1 - follows}

    @torch.inference_mode()
    def attention(self, text):
        return self.encoder(**self.tokenizer(text, return_tensors="pt"), output_attentions=True).attentions

    @torch.inference_mode()
    def answer(self, question, context):
        encoded = self.answer_tokenizer(question, context, return_tensors="pt")
        scores = self.answerer(**encoded)
        return self.answer_tokenizer.decode(
            encoded.input_ids[0, scores.start_logits.argmax() : scores.end_logits.argmax() + 1]
        )
