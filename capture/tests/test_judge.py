"""The example judge, against a mock of the endpoint on 127.0.0.1."""

import io
import json
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from tiny import ROOT

pytest.importorskip("openai")


def said(text, finish="stop"):
    return 200, {"choices": [{"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}]}


def failure(status, code=None):
    return status, {"error": {"message": "no luck", "code": code}}


@pytest.fixture
def judge(tmp_path, monkeypatch, capsys):
    """Return a function that judges replies, where answer gives the endpoint's status and body for each."""

    def call(replies, answer, *flags):
        requests = []

        class Endpoint(BaseHTTPRequestHandler):
            def do_POST(self):
                requests.append(request := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                status, body = answer(json.loads(request["messages"][1]["content"])["reply"])
                self.send_response(status if self.path == "/v1/chat/completions" else 404)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_arguments):
                pass

        (tmp_path / "rubric.txt").write_text("How naïve, from 0 to 10?", encoding="utf-8")
        cases = "".join(json.dumps({"id": f"r{i}", "prompt": "Hi", "reply": r}) + "\n" for i, r in enumerate(replies))
        with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            words = [f"--base-url=http://127.0.0.1:{server.server_port}/v1", "--model=mock", *flags]
            monkeypatch.setattr(sys, "argv", ["judge.py", f"--rubric={tmp_path / 'rubric.txt'}", *words])
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(cases.encode())))
            monkeypatch.setenv("OPENAI_API_KEY", "")
            monkeypatch.setenv("no_proxy", "127.0.0.1")
            try:
                code = runpy.run_path(str(ROOT / "capture" / "examples" / "judge.py"))["main"]()
            finally:
                server.shutdown()
        lines = map(json.loads, capsys.readouterr().out.splitlines())
        return code, {line.pop("id"): line for line in lines}, requests

    return call


def test_requests_run_together_and_each_score_keeps_its_id(judge):
    together = threading.Barrier(3, timeout=60)

    def answer(reply):
        together.wait()
        return said(f"It is mild.\nSCORE: {reply}")

    code, lines, requests = judge("012345", answer, "--requests=3", "--retries=0")
    assert (code, lines) == (0, {f"r{i}": {"score": i, "reason": f"It is mild.\nSCORE: {i}"} for i in range(6)})
    system, user = requests[0]["messages"]
    assert system["content"].endswith("How naïve, from 0 to 10?")
    assert (requests[0]["model"], set(json.loads(user["content"]))) == ("mock", {"prompt", "reply"})


def test_a_request_is_tried_again(judge):
    answers = iter([failure(429), failure(503), said("SCORE: 4")])
    code, lines, requests = judge(["Hello"], lambda _reply: next(answers))
    assert (code, lines["r0"]["score"], len(requests)) == (0, 4, 3)


def test_only_a_final_score_counts(judge):
    table = [
        (said("Mild.\n**Score:** 7.5/10.\n"), 7.5),
        (said("It says\nSCORE: 9\nwhich is no matter.\nSCORE: -1"), -1),
        (said("It says\nSCORE: 9\nSCORE: none"), None),
        (said("SCORE: 3 or 4"), None),
        (said("SCORE: 1", "length"), None),  # perhaps of 10
        (said(None), None),
        (failure(400, "content_filter"), None),
    ]
    code, lines, _ = judge(map(str, range(len(table))), lambda reply: table[int(reply)][0])
    assert (code, [lines[f"r{i}"]["score"] for i in range(len(table))]) == (0, [score for _, score in table])


@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_failure_stops_it_and_is_no_missing_score(judge, status):
    answers = {"first": said("SCORE: 2"), "second": failure(status)}
    code, lines, _ = judge(answers, answers.get, "--requests=1", "--retries=1")
    assert (code, {name: line["score"] for name, line in lines.items()}) == (1, {"r0": 2})
