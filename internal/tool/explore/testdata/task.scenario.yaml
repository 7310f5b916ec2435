description: A task is completed and handed on at the same time
deploy: [../../../../samples/review-tasks/review.bpel]
steps:
  - {post: review, body: {documentId: D-1, document: Contract, reviewer: [legal]}}
  - together:
      - {task: {owner: legal}, user: legal, complete: {accept: true}}
      - {task: {owner: legal}, user: legal, reassign: deputy}
