import { render } from "preact";
import { App } from "./App";
import { start } from "./state/link";
import "./state/keys";
import "../shared/base.css";
import "./styles/lobby.css";
import "./styles/layout.css";
import "./styles/felt.css";
import "./styles/board.css";
import "./styles/crowd.css";
import "./styles/story.css";
import "./styles/controls.css";
import "./styles/panels.css";
import "./styles/rules.css";

render(<App />, document.getElementById("app") as HTMLElement);
void start();
