site_name: sonocadx
site_dir: build/site
strict: true
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from the network.
markdown_extensions: [tables, fenced_code]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
