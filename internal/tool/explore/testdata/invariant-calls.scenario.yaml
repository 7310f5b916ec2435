description: An invariant is broken only between a call and the commit of its answer
deploy: [calls.bpel]
partners:
  reviewer.review: [{reply: {id: D-1, index: 2}}]
invariants:
  - description: No call is open
    oneOf: [{calls: {reviewer.review: 0}}, {always: $item.index = 2}]
steps:
  - {post: add, body: {id: D-1, index: 1}}
