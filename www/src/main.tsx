import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/components.css";
import { render } from "preact";
import { App } from "./app/App.tsx";
import { keepForOffline } from "./app/assets.ts";
import { followLink } from "./app/session.ts";

render(<App />, document.body);
followLink();
keepForOffline();
