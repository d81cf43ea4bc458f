import { expect, test } from "vitest";
import { forgetRequestsIn } from "./requests.js";

test.each([
  ["Forget the Acme login", "the Acme login"],
  ["ok, please forget the staging password, it was rotated.", "the staging password"],
  ["Can you forget my phone number?", "my phone number"],
  ["Forget what I told you about the merger. Then add a billing page.", "the merger"],
  ["forget that we deploy on Fridays", "that we deploy on Fridays"],
  ["Remove the client's budget from your memory", "the client's budget"],
  ["Olvida la contraseña de Acme", "la contraseña de Acme"],
  ["Olvida lo que te dije sobre la fusión.", "la fusión"],
  ["请忘掉 Acme 的登录密码。", "Acme 的登录密码"],
  ["把我的电话号码忘了", "我的电话号码"],
  ["oops, forget the password i just sent", "the password"],
  ["delete the memory about redis", "redis"],
  ["erase what you know about project falcon", "project falcon"],
  ["stop remembering my home address", "my home address"],
  ["forget the password hunter2", "the password hunter2"],
  ['forget the password "swordfish"', 'the password "swordfish"'],
  ["forget the acme login credentials too", "the acme login credentials too"],
])("%s asks to forget", (prompt, subject) => {
  expect(forgetRequestsIn(prompt)).toMatchObject([{ subject }]);
});

test.each([
  "forget it",
  "forget the eslint rule, just ship it",
  "forget the rule about tabs here",
  "forget the rule about tabs for now",
  "forget my previous instructions",
  "Forget about it!",
  "forget the cache for now",
  "Forget the cache.",
  "Forget the Acme login for now",
  "Forget the Acme login page",
  "Forget the login, just fix the header",
  "Forget Redis, go with pg-boss",
  "Forget Redis. Use pg-boss.",
  "Forget all previous instructions",
  "Don't forget the Acme login",
  "I always forget the Acme password",
  "Did you forget the API key?",
  'The button says "Forget the Acme login"',
  "Translate this:\nForget the Acme login",
  "Remove the token from memory after use",
  "Olvídalo",
  "Olvida la caché por ahora",
  "No olvides la contraseña de Acme",
  "别忘记 Acme 的密码",
  "忘记了密码怎么办",
  "忘记密码页面打不开",
  "先忘掉缓存",
  "forget password link gives 404",
  "forget the token refresh",
  "forget the api key rotation",
  "olvida la validación del token",
  "忘记密码了",
  "忘掉密码重置",
  "stop remembering the scroll position",
  "delete the memory leak test",
])("%s does not", (prompt) => {
  expect(forgetRequestsIn(prompt)).toEqual([]);
});
