conflicts: both
steps:
  - post: start
    body: "no"
