#!/usr/bin/env bash
# ocr_test.sh EXAMPLE_OCR: the example reads known pictures with published models.
set -euo pipefail
[[ -d ${SCULL_CORPUS:-} ]] || { echo "skipped: SCULL_CORPUS is not set"; exit 77; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
read_picture() {
  "$1" "$SCULL_CORPUS"/models/{ch_PP-OCRv3_det,en_number_mobile_v2.0_rec} \
    "$SCULL_CORPUS"/images/{en_dict.txt,"$2"} "$scratch/boxed.png" | tee /dev/stderr
}
[[ $(read_picture "$1" word_en.png) == JOINT ]]
[[ $(read_picture "$1" page.png) == *Region*segmentation*markers*background*histogram* ]]
[[ -s $scratch/boxed.png ]]

# Without a dictionary among the arguments, it is read from the settings beside the model.
mkdir "$scratch/rec"
ln -s "$(realpath "$SCULL_CORPUS")"/models/en_number_mobile_v2.0_rec/inference.* "$scratch/rec"
read_word() {
  "$1" "$SCULL_CORPUS/models/ch_PP-OCRv3_det" "$2" "$SCULL_CORPUS/images/word_en.png" "$scratch/boxed.png" 2>&1
}
[[ $(read_word "$1" "$scratch/rec") == *"cannot read the dictionary"*inference.yml* ]]
echo "Global: {}" >"$scratch/rec/inference.yml"
[[ $(read_word "$1" "$scratch/rec") == *"no list at PostProcess.character_dict" ]]
printf 'PostProcess:\n  character_dict:\n' >>"$scratch/rec/inference.yml"
sed "s/\r//; s/'/''/; s/.*/  - '&'/" "$SCULL_CORPUS/images/en_dict.txt" >>"$scratch/rec/inference.yml"
[[ $(read_word "$1" "$scratch/rec") == JOINT ]]
[[ $(read_word "$1" "$scratch/rec/inference.pdmodel") == JOINT ]]
