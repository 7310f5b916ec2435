// Who the server takes the user for.

import { get, provider } from "./api.js";

export let me = null;

export async function identify() {
  me = null;
  me = await get("v1/me");
  provider.user = me.name;
}

/** Whether the user has one of the roles. It decides which pages and data the console asks for. */
export const can = (...roles) => [...roles, "admin"].some((role) => me?.roles.includes(role));

/** Whether the server offers the user an action on something that it has described, such as a task or `me`. */
export const may = (resource, action) => Boolean(resource.actions?.includes(action));
