steps:
  - wait: P1D
