/** Downloads a client's statement, or the same rows in another format. */

import { address, request } from "../api.js";
import { button, choice, element } from "../dom.js";
import { tell, warn } from "../messages.js";

/** @import { ClientMonth, Month } from "../types.js" */

/** Each format's name and its file's ending, in the order of the list. @type {Record<string, [string, string]>} */
const FORMATS = {
  html: ["Statement (HTML)", ".html"],
  markdown: ["Statement (Markdown)", ".md"],
  xlsx: ["Excel workbook", ".xlsx"],
  csv: ["CSV", ".csv"],
  json: ["JSON", ".json"],
  toggl: ["Toggl", "-toggl.csv"],
  clockify: ["Clockify", "-clockify.csv"],
  harvest: ["Harvest", "-harvest.csv"],
  kimai: ["Kimai", "-kimai.csv"],
  jira: ["Jira", "-jira.csv"],
  timeclock: ["hledger timeclock", ".timeclock"],
  timewarrior: ["Timewarrior", "-timewarrior.json"],
  ical: ["Calendar (iCal)", ".ics"],
};

/**
 * Return the controls that download, or open, a client's rows of some days.
 * @param {Month} month
 * @param {ClientMonth} client
 * @param {{first: string, last: string, ref?: string}} days a closed bill, or the open days
 */
export function downloads({ formats }, client, { first, last, ref }) {
  const names = [...new Set([...Object.keys(FORMATS), ...formats])];
  const format = choice(
    names.map((name) => [name, FORMATS[name]?.[0] ?? name]),
    "html",
    { "aria-label": `Format for ${ref ?? client.name}` },
  );
  const days = { client: client.id, first, last };
  const download = async () => {
    const name = (ref ?? `${client.name}-${first}-${last}`) + (FORMATS[format.value]?.[1] ?? ".txt");
    try {
      const query = { ...days, format: format.value };
      const { body, headers } = await request(address("/api/export", query));
      const href = URL.createObjectURL(body);
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      const warnings = JSON.parse(headers.get("Worklog-Warnings") ?? "[]");
      if (warnings.length) warn(`Downloaded, with a warning: ${warnings.join(" ")}`);
      else tell(`Downloaded ${name}.`);
    } catch (error) {
      warn(error);
    }
  };
  const action = button("Download", download, { class: ref && "primary" });
  return [
    element("span", { class: "joined" }, format, action),
    element("a", { href: address("/statement", days), target: "_blank" }, "Open the statement"),
  ];
}
