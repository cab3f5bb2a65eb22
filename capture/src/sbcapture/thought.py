"""Tells a model's thinking from its reply, by the marks that it writes around the thinking."""

import re

CHANNEL, MESSAGE = "<|channel|>", "<|message|>"  # around the header of each of gpt-oss's messages
FINAL = f"{CHANNEL}final"

# What opens and what closes the thinking of Qwen, DeepSeek and most others; Magistral; Gemma 4; and gpt-oss.
MARKS = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
    f"{CHANNEL}analysis{MESSAGE}": FINAL,
}
BETWEEN_CHANNELS = "<|end|>"


def left_open(text: str, prefill: str) -> str:
    """Return the mark of the thinking that a prompt ends inside, if it does. A user's words may name a mark too."""
    for opening, closing in MARKS.items():
        if text.rstrip().endswith(opening) or prefill.rfind(opening) > prefill.rfind(closing):
            return opening
    return ""


def split(text: str, opened: str) -> tuple[str, str]:
    """Return the thinking and the reply in generated text. Thinking that never closes leaves no reply."""
    text = opened + text
    if re.match(rf"( to=[^<]*)?{re.escape(CHANNEL)}", text):
        return _by_channel(text)
    found = [
        (text.index(mark), opening) for opening, closing in MARKS.items() for mark in (opening, closing) if mark in text
    ]
    if not found:
        return "", text
    _, opening = min(found)
    thought, _, reply = text.partition(MARKS[opening])
    return thought.replace(opening, "", 1), reply  # a model may leave the opening mark out


def _by_channel(text: str) -> tuple[str, str]:
    """gpt-oss writes several messages. A header may go on after its channel, as in final <|constrain|>json."""
    thoughts: list[str] = []
    replies: list[str] = []
    for message in text.split(BETWEEN_CHANNELS):
        header, _, content = message.partition(MESSAGE)
        if content:
            (replies if FINAL in header else thoughts).append(content)
    return "\n".join(thoughts), "\n".join(replies)
