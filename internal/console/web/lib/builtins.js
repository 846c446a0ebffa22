// What the server says of its builtins. Placeholders are the names that their masks have between brackets.

/** @type {{builtins: Builtin[], categories: Choice[], placeholders: string[]}} */
export const { builtins, categories, placeholders } = await (await fetch("console/builtins.json")).json();
