// Outside a sandbox the libraries are on NODE_PATH, which `require` reads and `import` does not.
import { register } from "node:module";

register("./resolve.mjs", import.meta.url);
