import { render } from "preact";
import { App } from "./shell/app.js";
import { followSignInLink } from "./shell/sign-in.js";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/controls.css";
import "./styles/parts.css";
import "./styles/curating.css";
import "./styles/pages.css";
import "./styles/history.css";

// A link that is pasted into an open tab changes only the fragment.
addEventListener("popstate", followSignInLink);
await followSignInLink();
render(<App />, document.getElementById("app") as HTMLElement);
