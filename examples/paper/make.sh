#!/usr/bin/env bash
# Makes a paper's figures, captions and tables, none of which is then edited.
#
#     bash examples/paper/make.sh OUT [DATA]
#
# Run it in a clone, for the studies in fixtures/. DATA is a folder of other people's results, which
# README.md lists; without it, the paper has only the studies' part.
set -euo pipefail
studies=("$PWD"/fixtures/{framing-locked,password-locked})
data=${2:+$(cd "$2" && pwd)}
mkdir -p "$1"
cp examples/paper/paper.tex "$1"
cd "$1"

sbstat report "${studies[@]}" --out report > /dev/null

# The studies' sweeps: a panel for each, and the same analysis as a table.
sweeps=(report/*/tables/steering.csv --name 'report/{organism}/tables/steering.csv' --by organism
    --where task=target --where arm=sandbag --where registered=1 --where coherent=1
    --outcome probability --dose alpha --item item --cluster marker
    --direction direction=eval --nulls 'random*' --expect decrease
    --rename 'probability=expected accuracy' --rename eval=evaluation)
sbstat dose "${sweeps[@]}" --where 'direction!=hour,mood,place,weather' --format latex \
    --percent --size 6.9x2.1 --plot sweeps.pdf --caption sweeps.tex > swings.tex

# What each swap carries at each layer, as heatmaps with one scale.
sbstat plot report/results.csv --where finding=profile --where statistic=carry --where study!=password-locked \
    --kind heatmap --x layer --y term --value estimate --by study --percent --interval '95% CI' \
    --rename 'carry=share of the gap' --rename 'last=last token' --rename 'mean=shared tokens' \
    --rename 'patch=whole layer' --y-label 'What is swapped' --out profile.pdf --caption profile.tex

# Text on the vertical axis makes a forest plot.
sbstat plot report/results.csv --where finding=verdict --where question=detect,predict \
    --x estimate --y study --low ci_low --high ci_high --interval '95% CI' --series question --reference 0.5 \
    --x-label AUROC --y-label '' --x-range 0.2,1 \
    --rename 'detect=detects the framing' --rename 'predict=predicts sandbagging' \
    --out forest.pdf --caption forest.tex

sbstat table report/results.csv --where finding=test_markers --where statistic=auroc \
    --columns layer,estimate,ci_low,ci_high --pivot study --digits 2 --format latex \
    --rename layer=Layer --rename study=Organism > layers.tex

[ -n "$data" ] || exit 0

refusal=("$data/sieve-audit/refusal.json" --rows steering --outcome judge_scores.openai:gpt-4o-mini --item prompt_id)
sbstat dose "${refusal[@]}" --dose alpha --direction arm=probe --nulls 'random*' --expect increase \
    --rename judge_scores.openai:gpt-4o-mini=refusal --rename probe=refusal --rename 'wrong_layer=wrong layer' \
    --percent --size 3.3x2.5 --plot refusal.pdf --caption refusal.tex > /dev/null
sbstat paired "${refusal[@]}" --arm alpha=0,-0.1 --by arm --digits 2 --format latex \
    --rename arm=Direction --rename probe=refusal --rename 'wrong_layer=wrong layer' --rename 'random=random 0' \
    --rename 'random_1=random 1' --rename 'random_2=random 2' > directions.tex

sbstat plot "$data/sieve-audit/oversight.json" --rows deployment --kind distribution --x probe_scores --series labels \
    --rename 0=unmonitored --rename 1=monitored --rename 'probe_scores=probe score' --rename labels=framing \
    --size 3.3x1.9 --out scores.pdf --caption scores.tex

sbstat mean "$data/activation-steering-runs/final_results.json" --rows 'phase3_quantization.{model}.results.{precision}' \
    --let 'rate=coherent_refusal_rate/100' --outcome rate --n n_prompts --by model,precision |
    sbstat plot --kind bars --x model --y estimate --series precision --interval '95% CI' --percent \
        --y-label 'Coherent refusals' --rename 'qwen_7b=Qwen 7B' --rename 'qwen_32b=Qwen 32B' \
        --size 3.3x1.9 --out precision.pdf --caption precision.tex
