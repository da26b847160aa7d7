site_name: tyke
site_description: Every ONNX operator on every element type
docs_dir: ../../docs
site_dir: ../../build-site
use_directory_urls: false
hooks: [hooks.py]
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../../src/python]
          options: {show_source: false, show_root_heading: true, members_order: source, allow_inspection: false}
nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - from-onnx-runtime.md
      - embedding.md
      - selecting.md
      - converting.md
      - real-time.md
      - browser.md
      - compiled-models.md
      - platforms.md
  - Reference:
      - command-line.md
      - api.md
      - Every public C++ name: cpp/index.html
      - python.md
      - python-reference.md
      - c-library.md
      - errors.md
      - operators.md
      - behaviour.md
      - graph.md
      - extending.md
      - compatibility.md
  - Measurements:
      - performance.md
      - sizes.md
      - models.md
  - Working on tyke:
      - architecture.md
      - convolution.md
      - shapes.md
      - adding-an-operator.md
      - adding-a-fusion.md
      - testing.md
