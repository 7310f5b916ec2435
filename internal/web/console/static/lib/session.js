// Who the server takes the user for.

import { get, provider } from "./api.js";

export let me = null;

export async function identify() {
  me = null;
  me = await get("v1/me");
  provider.user = me.name;
}

/** Whether the user has one of the roles. The server enforces them; the console only hides what it would refuse. */
export const can = (...roles) => [...roles, "admin"].some((role) => me?.roles.includes(role));
