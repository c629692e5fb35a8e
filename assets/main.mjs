import { controlled } from "./modules/controls.mjs";
import { opened } from "./modules/session.mjs";
import "./modules/clicks.mjs";
import "./modules/keys.mjs";
import "./modules/lesson.mjs";
import "./modules/tooltip.mjs";

window.whyboxLoaded({ opened, controlled });
