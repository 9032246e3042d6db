/** The set-up's table of recent projects, each with its client and who may see it. */

import { choice, element, fill } from "../dom.js";

/** @import { Setup, SetupProject } from "../types.js" */

/** @type {[string, string][]} */
const SHOWN = [
  ["everywhere", "Everywhere"],
  ["private", "Private: only to me"],
  ["excluded", "Excluded: nowhere"],
];

export class ProjectTable {
  /** @param {Setup} setup @param {() => void} onClientTyped */
  constructor(setup, onClientTyped) {
    const known = element("datalist", { id: "setup-known-clients" });
    // Offered only once a name is whole, or the list would suggest what is being typed.
    const offerNames = () => {
      const names = new Set([...setup.clients.map(({ name }) => name), ...this.clients]);
      fill(
        known,
        [...names].map((value) => element("option", { value })),
      );
    };
    this.rows = setup.projects.map((project) => ({
      project,
      client: element("input", {
        id: `setup-${project.id}`,
        value: project.client,
        list: known.id,
        placeholder: "No client",
        autocomplete: "off",
        "aria-label": `Client of ${project.label}`,
        oninput: onClientTyped,
        onfocus: offerNames,
      }),
      shown: choice(SHOWN, shownAs(project), { "aria-label": `Where ${project.label} is shown` }),
    }));
    this.excluded = setup.excluded.map((rule) => ({
      rule,
      box: element("input", { type: "checkbox", checked: true }),
    }));
    const lines = this.rows.map(({ project, client, shown }) =>
      element(
        "tr",
        {},
        element(
          "th",
          { scope: "row" },
          project.label,
          element("small", {}, [project.path, project.own_terms].filter(Boolean).join(" · ")),
        ),
        element("td", { class: "figure" }, project.length),
        element("td", {}, client),
        element("td", {}, shown),
      ),
    );
    const headings = ["Project", "Hours", "Client", "Shown"].map((name) =>
      element("th", { scope: "col" }, name),
    );
    this.elements = [
      lines.length
        ? element(
            "table",
            { class: "projects" },
            element("thead", {}, element("tr", {}, headings)),
            element("tbody", {}, lines),
          )
        : element(
            "p",
            { class: "note" },
            "No work was found in those days. `worklog sources` tells where it looked.",
          ),
      known,
      ...this.excluded.map(({ rule, box }) =>
        element("label", { class: "tick" }, box, `Exclude ${rule.label}`),
      ),
    ];
  }

  /** The clients that the projects now have. */
  get clients() {
    return this.rows.map(({ client }) => client.value.trim()).filter(Boolean);
  }

  get changes() {
    const projects = this.rows
      .filter(
        ({ project, client, shown }) => client.value !== project.client || shown.value !== shownAs(project),
      )
      .map(({ project, client, shown }) => [project.id, { client: client.value, shown: shown.value }]);
    const included = this.excluded.filter(({ box }) => !box.checked).map(({ rule }) => rule.id);
    return {
      ...(projects.length > 0 && { projects: Object.fromEntries(projects) }),
      ...(included.length > 0 && { included }),
    };
  }
}

/** @param {SetupProject} project */
function shownAs({ is_private }) {
  return is_private ? "private" : "everywhere";
}
