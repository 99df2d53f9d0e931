// The tests share one process, and so one browser.

import { after } from "node:test";
import { site } from "./page.ts";
import "./playing.test.ts";
import "./battle.test.ts";
import "./party.test.ts";
import "./settings.test.ts";
import "./recordings.test.ts";
import "./keeping.test.ts";
import "./following.test.ts";
import "./levels.test.ts";
import "./refusals.test.ts";
import "./focus.test.ts";
import "./touch.test.ts";
import "./gamepad.test.ts";
import "./layout.test.ts";

after(() => site.close());
