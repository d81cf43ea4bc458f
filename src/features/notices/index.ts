import { autoUpdateChecker } from "./auto-update-checker.js";
import { legacyPluginToast } from "./legacy-plugin-toast.js";
import { sessionNotification } from "./session-notification.js";

export const noticeHooks = [autoUpdateChecker, legacyPluginToast, sessionNotification];
