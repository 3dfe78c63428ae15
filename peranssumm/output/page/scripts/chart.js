// The chart of themes: dissent and support on one axis, and the share of each group.
const GROUPS_CHARTED = 5;

const largestGroups = new Set(
  [...groups].sort((a, b) => groupSizes.get(b) - groupSizes.get(a)).slice(0, GROUPS_CHARTED),
);
const chartedGroups = groups.filter((group) => largestGroups.has(group));
const threadsIn = (theme, group) => theme.by.get(group) ?? 0;
const shareIn = (theme, group) => threadsIn(theme, group) / Math.max(groupSizes.get(group), 1);

// All charts share their scales, so that bars and shades can be compared between them.
const most = (size) => themes.reduce((largest, theme) => Math.max(largest, size(theme)), 0);
const mostFor = most((theme) => theme.for.threads);
const mostAgainst = most((theme) => theme.against.threads);
const mostPeople = most((theme) => theme.for.people);
const highestShare = most((theme) => Math.max(0, ...chartedGroups.map((group) => shareIn(theme, group))));

function balanceView(theme) {
  const [agreeing, opposed] = [theme.for.threads, theme.against.threads];
  const against = opposed > 0 && [make("b", figure(opposed)), make("span.unseen", " against, "), bar(opposed, 1)];
  const support = [
    bar(agreeing, 1),
    make("b", figure(agreeing)),
    make("span.unseen", " for, "),
    make("span.quiet", `(${people(theme.for.people)})`),
  ];
  return make("div.balance", make("span.against", against), make("span.for", support));
}

function groupCell(theme, group) {
  const [count, size] = [threadsIn(theme, group), groupSizes.get(group)];
  const cell = make(
    count ? "span.share" : "span.share.none",
    make("bdi.group-name", `${group} `),
    percent(count, size),
  );
  cell.style.setProperty("--share", shareIn(theme, group) / (highestShare || 1));
  return set(make("td.group", cell), {
    title: withoutControls(`${figure(count)} of ${counted(size, "thread")} in ${group}`),
  });
}

// Where perspectives are mixed, each theme's is `named`.
function chartView(shown, { named }) {
  const sides = make(
    "div.balance",
    make("span.against", mostAgainst > 0 && "Against"),
    make("span.for", labelsAreQuotes ? "Threads with a similar point" : "Threads with this theme"),
  );
  const sizes = chartedGroups.map((group) =>
    make("th.group", make("bdi", group), make("span.quiet", counted(groupSizes.get(group), "thread"))),
  );
  const rows = shown.map((theme) => {
    const label = set(make("th", themeLink(theme), named && make("p.support", nameOf(theme.name))), { scope: "row" });
    const shares = chartedGroups.map((group) => groupCell(theme, group));
    return tinted(theme.name, make("tr", label, make("td.bars", balanceView(theme)), shares));
  });
  const words = labelsAreQuotes ? "In one person’s words" : "Theme";
  const table = make(
    "table.chart",
    make("thead", make("tr", make("th", words), make("th.bars", sides), sizes)),
    make("tbody", rows),
  );
  table.style.setProperty("--against", mostAgainst);
  table.style.setProperty("--scale", mostFor + mostAgainst || 1);
  table.style.setProperty("--characters", `${figure(mostFor)} (${people(mostPeople)})`.length);
  table.style.setProperty("--groups", chartedGroups.length);
  return table;
}

function countingNote() {
  const charted =
    groups.length > GROUPS_CHARTED
      ? ` The chart has the ${GROUPS_CHARTED} largest of ${groups.length} groups; a theme’s own page has all.`
      : "";
  return make(
    "p.method",
    make("b", "What is counted. "),
    "A model grouped the passages that make a similar point, and left out those that fit no theme",
    coverage ? `: ${percent(coverage[1] - coverage[0], coverage[1])} of ${counted(coverage[1], "passage")}. ` : ". ",
    data.themed < threads.length &&
      `Themes come from ${figure(data.themed)} of the threads; the rest are repeats, failed or are not in English. `,
    "A bar counts the threads where someone makes the point; “against” counts those where someone says the opposite. ",
    "A person counts once a thread, and an answer of unknown authorship counts as a new person. ",
    groups.length > 0 && `A percentage is the share of a group’s threads.${charted} `,
    "The model can err, so read a theme’s quotes before you cite it. That a thing is said often does not make it true.",
  );
}
