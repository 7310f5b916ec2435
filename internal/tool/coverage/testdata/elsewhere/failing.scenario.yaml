deploy: [../paths]
steps:
  - post: start
    body: "yes"
  - restart: PT2H
  - expect: {tasks: 1} # It fails, and still counts.
