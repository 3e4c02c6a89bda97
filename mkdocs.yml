site_name: hanalab
site_description: A research environment for Hanabi and Hanamikoji
strict: true
exclude_docs: "*.py*"
hooks: [docs/hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_", "!^model_"]
            inherited_members: [learn, update, warm_up, idle_steps, log, rng, assessment]
            members_order: source
            merge_init_into_class: true
            preload_modules: [agents, experiments, game_core]
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - Installing: install.md
  - Tutorial: tutorial.md
  - Extending:
      - Plug-ins: guides/plugins.md
      - Networks: guides/networks.md
      - Losses and rewards: guides/losses.md
      - Algorithms: guides/algorithms.md
      - Encodings: guides/encodings.md
      - Games: guides/games.md
      - Agents: guides/agents.md
      - Callbacks: guides/callbacks.md
      - Outside agents: guides/outside-agents.md
      - Programs: guides/programs.md
      - Language models: guides/language-models.md
  - Experiments:
      - The command: cli.md
      - Training: training.md
      - Methods: methods.md
      - Populations: guides/populations.md
      - Games in a row: guides/episodes.md
      - Sweeps and studies: studies.md
      - Cross-play and conventions: conventions.md
      - Teamwork: teamwork.md
      - Scaling: scaling.md
  - Agents:
      - Naming and bots: agents.md
      - Hanamikoji's agents: hanamikoji-agents.md
      - Search: search.md
      - Playing: play.md
      - Reviewing a game: review.md
  - Games:
      - Hanabi: hanabi.md
      - Hanamikoji: hanamikoji.md
      - The batch: batch.md
      - PettingZoo and Gymnasium: environments.md
      - Game records: records.md
      - Moving here: migrating.md
  - Figures:
      - Performance: performance.md
      - Results of the studies: results.md
  - API reference:
      - hanalab: reference/hanalab.md
      - hanalab.register: reference/register.md
      - hanalab.learning: reference/learning.md
      - hanalab.games: reference/games.md
      - The games' packages: reference/environments.md
  - Design: design.md
