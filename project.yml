title: spacy-fnet
description: Train, evaluate and package a model of fine-grained entity types. See docs/training.md.

# Write paths with forward slashes, on Windows too: weasel can't read a backslash in a variable.
# It splits commands as a shell does, so on Linux and macOS a path can't hold an apostrophe.
vars:
  # sample, fewnerd, multiconer-en, multiconer-de, multiconer-zh, figer, ontonotes, bbn,
  # or a folder with your own train.*, dev.*, test.* and hierarchy.txt
  corpus: sample
  # The language of your own files.
  lang: en
  # A file in configs/, without .cfg. "auto" takes the one that suits the corpus.
  config: auto
  # Changes to that config, such as "training.max_steps=5000 system.seed=1".
  overrides: ""
  gpu_id: -1
  # For `paper`.
  seeds: 5
  name: fine_types_model
  version: 0.1.0
  # Raw text, for `induced`.
  texts: assets/induction_sample.jsonl
  # The folder of data for `bundle`, which has no default. See docs/recipe.md.
  data: the folder to name with --vars.data

directories: [corpus, training, metrics, packages]

# `convert` downloads the files of its corpus, and checks each `sha256`.
assets:
  - dest: assets/downloads/fewnerd/train.parquet
    url: https://huggingface.co/datasets/DFKI-SLT/few-nerd/resolve/205f3e9c9f3577ea2561d43f2f62dc249ab92d5b/supervised/train-00000-of-00001.parquet
    sha256: 6ccb192b1accd3d1754db2244d18ddf64040357fb5b9076a338ec421a72d7d61
    description: Few-NERD (Ding et al., 2021), CC BY-SA 4.0
  - dest: assets/downloads/fewnerd/dev.parquet
    url: https://huggingface.co/datasets/DFKI-SLT/few-nerd/resolve/205f3e9c9f3577ea2561d43f2f62dc249ab92d5b/supervised/validation-00000-of-00001.parquet
    sha256: d502de918f2a6510179e64bc8b7cfff4e28999188e308f8b0fe75bd71844da66
    description: Few-NERD (Ding et al., 2021), CC BY-SA 4.0
  - dest: assets/downloads/fewnerd/test.parquet
    url: https://huggingface.co/datasets/DFKI-SLT/few-nerd/resolve/205f3e9c9f3577ea2561d43f2f62dc249ab92d5b/supervised/test-00000-of-00001.parquet
    sha256: b7ad746fcbeb68fcc235ba7142d7c3723ea2dc39930089e947284defecf300c6
    description: Few-NERD (Ding et al., 2021), CC BY-SA 4.0
  - dest: assets/downloads/multiconer/en_train.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/EN-English/en_train.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/multiconer/en_dev.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/EN-English/en_dev.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/multiconer/en_test.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/EN-English/en_test.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/multiconer/de_train.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/DE-German/de_train.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/multiconer/de_dev.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/DE-German/de_dev.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/multiconer/de_test.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/DE-German/de_test.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/multiconer/zh_train.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/ZH-Chinese/zh_train.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/multiconer/zh_dev.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/ZH-Chinese/zh_dev.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/multiconer/zh_test.conll
    url: https://huggingface.co/datasets/MultiCoNER/multiconer_v2/resolve/4be2d62c912977ee26ed14d2553a4fe17ca3d980/ZH-Chinese/zh_test.conll
    description: MultiCoNER 2 (Fetahu et al., 2023), CC BY 4.0
  - dest: assets/downloads/figer
    extra: true
    description: train.json and test.json, by hand from https://github.com/INK-USC/AFET
  - dest: assets/downloads/ontonotes
    extra: true
    description: train.json and test.json, by hand from https://github.com/INK-USC/AFET
  - dest: assets/downloads/bbn
    extra: true
    description: train.json and test.json, by hand from https://github.com/INK-USC/AFET

workflows:
  train: [convert, fit]
  all: [convert, fit, evaluate, package]
  train-entities: [convert, fit-entities]
  induced: [induce, fit-induced]
  bundle: [build-bundle]

# On Windows, weasel passes quotes on as text. So a value that may hold spaces stands between
# [[ and ]], and scripts/run.py makes it one argument.
commands:
  - name: convert
    help: Convert the corpus, and write the config that suits it
    script:
      - python scripts/run.py scripts/prepare_corpus.py [[ ${vars.corpus} ]] corpus/data --config ${vars.config} --lang ${vars.lang} --overrides [[ ${vars.overrides} ]]
    outputs: [corpus/data]
    # The files that it reads depend on the corpus.
    no_skip: true

  - name: fit
    help: Train the fine_types component, and calibrate it on the dev set
    script:
      - python -m spacy train corpus/data/config.cfg --output training --paths.train corpus/data/train.spacy --paths.dev corpus/data/dev.spacy --gpu-id ${vars.gpu_id}
      - python -m spacy_fnet calibrate training/model-best corpus/data/dev.spacy
    deps: [corpus/data]
    outputs: [training/model-best]

  - name: fit-entities
    help: Train a pipeline that also finds mentions, on a fully marked corpus
    script:
      - python -m spacy train corpus/data/config.cfg --output training --paths.train corpus/data/train.spacy --paths.dev corpus/data/dev.spacy --gpu-id ${vars.gpu_id} --components.fine_types.factory fine_entities
      - python -m spacy_fnet calibrate training/model-best corpus/data/dev.spacy
    deps: [corpus/data]
    outputs: [training/model-best]

  - name: evaluate
    help: Score the trained pipeline on the test set, and write a report
    script:
      - python -m spacy_fnet evaluate training/model-best corpus/data/test.spacy --train corpus/data/train.spacy --output metrics/test.json --html metrics/report.html
    deps: [training/model-best, corpus/data]
    outputs: [metrics/test.json, metrics/report.html]

  - name: package
    help: Make the trained pipeline an installable package
    script:
      - python -m spacy package training/model-best packages --name ${vars.name} --version ${vars.version} --force
    deps: [training/model-best]
    outputs_no_cache: [packages]

  - name: paper
    help: Five seeds of the 2017 model, AllC and NoM; test scores of the best of each on dev
    script:
      - python scripts/run.py scripts/prepare_corpus.py [[ ${vars.corpus} ]] corpus/paper --config paper --lang ${vars.lang} --overrides [[ ${vars.overrides} ]]
      - python scripts/paper_protocol.py corpus/paper training/paper metrics/paper.json --seeds ${vars.seeds} --gpu-id ${vars.gpu_id}
    outputs: [metrics/paper.json]
    no_skip: true

  - name: induce
    help: Learn types from raw text, and label that text with them
    script:
      - python scripts/run.py -m spacy_fnet induce [[ ${vars.texts} ]] training/induced --sentences
      - python -m spacy_fnet label training/induced/sentences.jsonl training/induced/gazetteer.csv corpus/induced/train.spacy --dev corpus/induced/dev.spacy
    outputs: [corpus/induced]
    no_skip: true

  - name: fit-induced
    help: Train the fine_types component on the induced types, briefly, before it learns the names by heart
    script:
      - python -m spacy train configs/transfer.cfg --output training --paths.train corpus/induced/train.spacy --paths.dev corpus/induced/dev.spacy --training.max_steps 400 --training.eval_frequency 100 --gpu-id ${vars.gpu_id}
    deps: [corpus/induced]
    outputs: [training/model-best]

  - name: build-bundle
    help: Rebuild the bundled model from --vars.data, in training/bundle/model. Needs the extra `transformers`
    script:
      - python scripts/run.py -m recipe [[ ${vars.data} ]] training/bundle
    deps:
      - ${vars.data}
    # The recipe decides which of its stages are still valid.
    no_skip: true
