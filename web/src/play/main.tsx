import { render } from "preact";
import { App } from "./App";
import { start } from "./state/link";
import "../shared/base.css";
import "./styles/lobby.css";
import "./styles/table.css";
import "./styles/controls.css";
import "./styles/panels.css";

render(<App />, document.getElementById("app") as HTMLElement);
void start();
