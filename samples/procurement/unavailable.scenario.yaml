description: Neither seller knows the item
partners:
  wholesaler.quote: [{fault: unknownItem, data: {title: No such item}}]
  supplier.quote: [{fault: unknownItem, data: {title: No such item}}]
  messenger.report: [{}]
steps:
  - post: request
    body: {requestId: R-1, item: desk, quantity: 4}
  - expect:
      calls:
        messenger.report: [{state: unavailable}]
      tasks: 0
      instances: [{process: Procurement, state: completed}]
