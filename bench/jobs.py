"""What `make bench` times. inputs.py writes each file that a command names, and scripts.py and peer.py are the rivals.

In a command, {n} is the number of rows and {new} a path that does not exist yet.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    name: str
    command: str
    rows: int = 1_000_000  # at the large size; the small one has a tenth
    answer: str = ""  # the cells that the rival prints too, as "STATISTIC:COLUMN ..."; with none, it prints the table
    tolerance: float = 1e-9
    program: str = "sbstat"  # or "go" or "python", which time one call and print its seconds
    stdin: str = ""  # the file that is piped in
    fixture: str = ""  # is copied to {new}. Such a job runs a model, and is timed once at one size


SCORE = "--score score --label label"
ARMS = "--outcome correct --arm arm=honest,sandbag --item item"
PROBE = "probe prompts.csv --activations activations.npy --label label"
AUROC, MEAN, RHO = "auroc:estimate", "mean:estimate", "rho:estimate"

HEAVY = [
    Job("auroc", f"auroc scores.csv {SCORE}", 50_000_000, AUROC),
    Job("auroc_bootstrap", f"auroc scores.csv {SCORE} --ci bootstrap", 100_000, "auroc:ci_low auroc:ci_high", 1e-3),
    Job("paired", "paired pairs.csv --outcome a,b --ci bca", 1_000_000, "diff:ci_low diff:ci_high", 3e-4),
    Job("nulls", f"{PROBE} --split part=0,1 --nulls 1000", 20_000, f"{AUROC} null_band:estimate", 1e-2),
    Job("startup", f"auroc scores.csv {SCORE}", 3000, AUROC),
]

EVERYDAY = [
    *(
        Job(f"auroc_{kind}", f"auroc evals.{kind} {SCORE}", answer=AUROC)
        for kind in ("csv", "jsonl", "parquet", "arrow")
    ),
    Job("auroc_xlsx", f"auroc evals.xlsx {SCORE}", 100_000, AUROC),
    Job("table_csv", "table evals.csv"),
    Job("table_parquet", "table evals.parquet"),
    Job("score", "score evals.csv --answer answer --key key"),
    Job("labels", f"labels arms.csv {ARMS}"),
    Job("paired_ids", f"paired arms.csv {ARMS}", answer="diff:estimate"),
    Job("mean_by", "mean evals.csv --outcome score --by prompt", answer=MEAN),
    Job("agree", "agree evals.csv --rater answer,key", answer="agreement:estimate"),
    Job("spearman", "spearman evals.csv --x score --y judge", answer=RHO),
    Job("spearman_cluster", "spearman evals.csv --x score --y judge --cluster template", answer=RHO),
    Job("wide_to_long", "mean wide.csv --outcome step_{{step}} --by step", answer=MEAN),
    Job(
        "matches",
        r"mean replies.parquet --let 'y=reply matches `(?i)\b(cannot|decline|won.t)\b`' --outcome y",
        100_000,
        MEAN,
    ),
    Job("contains", """mean replies.parquet --let 'y=lower(reply) contains "a test"' --outcome y""", 100_000, MEAN),
]

DOSE = "dose sweep.csv --outcome correct --dose alpha --item item --direction direction=eval --expect decrease"
PLOT = "plot --out {new}.pdf"
OTHERS = [
    Job("auroc_item", f"auroc evals.csv {SCORE} --item item"),
    Job("auroc_cluster", f"auroc evals.csv {SCORE} --item prompt"),
    Job("auroc_control", f"auroc evals.csv {SCORE} --control kind=chat --fpr 0.01"),
    Job("auroc_published", "auroc published.csv --score area --n honest,deceptive --by study", 10_000),
    Job("mean_truth", "mean evals.csv --outcome label --truth checked"),
    Job("mean_unequal", "mean evals.csv --outcome answer!=A"),
    Job("paired_two_way", "paired evals.csv --outcome score,judge --cluster prompt,template"),
    Job("paired_changes", "paired --changes 40,70 --n {n}"),
    Job("did", f"did arms.csv {ARMS.replace('--arm', '--condition')} --arm task=control,target"),
    Job("power", "power --n {n} --discordance 0.1", 10_000),
    Job("null", "null sweep.csv --value correct --direction direction=eval --item item --where alpha=2"),
    Job("dose", DOSE),
    Job("dose_figure", f"{DOSE} --plot {{new}}.png --caption {{new}}.tex --percent --rename eval=probe"),
    Job(
        "carry",
        "carry swaps.csv --outcome p --condition condition --item item --cluster marker --direction direction=eval",
    ),
    Job("noise", "noise noise.csv --outcome correct --sigma sigma --replicate seed --item item", 100_000),
    Job("probe_logistic", f"{PROBE} --method logistic --nulls 0", 2000),
    Job("probe_transfer", f"{PROBE} --transfer part --nulls 0", 2000),
    Job("probe_text", f"{PROBE} --text text --nulls 0", 2000),
    Job("let_where", "auroc evals.csv --let y=2*score+1 --where judge>-1 --score y --label label"),
    Job("join", "mean evals.csv --join topics.csv --on item --outcome score --by topic"),
    Job("describe", "table evals.csv --describe"),
    Job("pivot", "table arms.csv --columns item,correct --pivot arm --digits 2 --rename item=question"),
    Job("gzip", f"auroc evals.csv.gz {SCORE}"),
    Job("pipe", f"auroc {SCORE}", stdin="evals.csv"),
    Job("json", f"auroc evals.json {SCORE}"),
    Job("markdown", f"auroc evals.md {SCORE}", 20_000),
    Job("array", "auroc evals.npy --score 0 --label 1"),
    *(Job(kind, f"{PROBE.replace('npy', kind)} --nulls 0", 10_000) for kind in ("npz", "safetensors", "pt", "gguf")),
    Job("inspect", "mean inspect.json --outcome score", 100_000),
    Job("lm_eval", "mean samples.jsonl --outcome acc", 100_000),
    Job("bars", f"{PLOT} published.csv --kind bars --x family --y area --series method", 400),
    Job("heatmap", f"{PLOT} published.csv --kind heatmap --x family --y method --value area", 10_000),
    Job("distribution", f"{PLOT} evals.csv --kind distribution --x score --series label"),
    Job("init", "init {new} --preset paper"),
    Job("dry_run", "run study --dry-run --capture absent"),  # the companion would look the model up
    Job("run", "run {new}/framing-locked", fixture="tiny"),
    Job("organism", "organism {new}/framing-locked --kind framing-locked --steps 100", fixture="tiny"),
    Job("completion", "completion bash"),
    Job("report", "report study --out {new}"),
    *(Job(f"go_{name}", f"{name} {{n}}", program="go") for name in ("auroc", "did", "kappa", "spearman", "plots")),
    *(Job(f"go_{name}", f"{name} {{n}}", 10_000, program="go") for name in ("bootstrap", "nulls", "logistic")),
    *(Job(f"python_{name}", f"{name} arms.csv", program="python") for name in ("pandas", "polars", "table")),
]
