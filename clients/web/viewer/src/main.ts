// Starts the viewer.
import "./style/base.css";
import "./style/visit.css";
import "./style/lobby.css";
import { App } from "./app.js";

new App().start();
