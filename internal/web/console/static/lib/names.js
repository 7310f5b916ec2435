// What people call an instance.

import { clip } from "./format.js";

/** Takes an instance, or an incident, task or message of one. It returns words such as "Review D-1". */
export function instanceName({ process, businessKey, instance, id }) {
  return `${process} ${clip(businessKey || instance || id, 80)}`;
}
