// The wrapper trainer. The lesson lives here; every change sends all of it to be learned again.
// Text from the archive is only ever set as textContent.

const { root, version } = document.getElementById("trainer").dataset;
const [viewer, verdict, trials, labelled, saveForm, saved] = [
  ".viewer", "#verdict", "#trials", "#labelled", "#save", "#saved",
].map((selector) => document.querySelector(selector));

const STATUS = {
  ok: { words: null, tone: "good" },
  broken: { words: "doubtful", tone: "warn" },
  not_applicable: { words: "another template", tone: "plain" },
};

const fields = [];
let latestRequest = 0;
let marks = [];

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const activeField = () => fields.find(({ box }) => box.querySelector(":checked[type=radio]"));
const unspaced = (text) => text.replace(/\s/g, "");
const isExample = (field, value) => field.examples.some((e) => unspaced(e) === unspaced(value));

function say(line, text, tone) {
  line.textContent = text;
  line.className = tone ? `notice small ${tone}` : "quiet small";
}

async function post(path, body) {
  let response;
  try {
    const headers = { "content-type": "application/json" };
    response = await fetch(root + path, { method: "POST", headers, body: JSON.stringify(body) });
  } catch {
    return { error: "The server cannot be reached." };
  }
  const answer = await response.text();
  try {
    return JSON.parse(answer);
  } catch {
    return { error: answer };
  }
}

function lesson() {
  const taught = fields.filter(({ examples }) => examples.length);
  return {
    version_id: version,
    labelled: labelled.value,
    fields: taught.map(({ name, attribute, examples, rejected }) => ({ name, attribute, examples, rejected })),
  };
}

function valueRow({ label = "", value, action, onAction }) {
  const row = copyOf("value");
  const [name, text, button] = row.children;
  name.textContent = label;
  name.hidden = !label;
  text.textContent = text.title = value;
  button.textContent = action;
  button.hidden = !action;
  button.ariaLabel = `${action} ${value.slice(0, 80)}`;
  button.onclick = () => {
    onAction();
    activeField()?.box.querySelector("[type=radio]").focus({ preventScroll: true }); // the row goes
    relearn();
  };
  return row;
}

function showExamples(field) {
  const drop = (list, entry) => () => list.splice(list.indexOf(entry), 1);
  const examples = field.examples.map((value) =>
    valueRow({ value, action: "Remove", onAction: drop(field.examples, value) }),
  );
  const rejected = field.rejected.map((entry) =>
    valueRow({ value: entry.value, action: "Allow", onAction: drop(field.rejected, entry) }),
  );
  for (const row of rejected) row.className = "rejected";
  field.box.querySelector(".values").replaceChildren(...examples, ...rejected);
}

function trialBox(trial) {
  const box = copyOf("trial");
  const isTaught = trial.version_id === version;
  const { words, tone } = STATUS[trial.status];
  box.querySelector("h3").textContent = isTaught ? "This page" : trial.title;
  box.querySelector(".badge").textContent = words ?? `${trial.count} value${trial.count === 1 ? "" : "s"}`;
  box.querySelector(".badge").classList.add(words || trial.count ? tone : "plain");
  box.querySelector("p").textContent = trial.reason ?? "";
  const rows = trial.found.map(({ field: name, value }) => {
    const field = fields.find((candidate) => candidate.name === name);
    return valueRow({
      label: fields.length > 1 ? name : "",
      value,
      action: isTaught && isExample(field, value) ? "" : "Reject",
      onAction: () => field.rejected.push({ version_id: trial.version_id, value }),
    });
  });
  box.querySelector(".values").append(...rows);
  return box;
}

function showTrials(shown) {
  trials.replaceChildren(...shown.map(trialBox));
  trials.ariaBusy = "false";
  marks = (shown[0]?.found ?? []).map(({ field, value, element }) => {
    const kind = isExample(fields.find(({ name }) => name === field), value) ? "example" : "found";
    return { element, value, kind };
  });
  viewer.contentWindow.postMessage({ marks }, "*");
  if (saveForm) saveForm.querySelector("button").disabled = !shown.length;
}

async function relearn() {
  fields.forEach(showExamples);
  const request = ++latestRequest;
  const current = lesson();
  trials.ariaBusy = "true";
  const answer = current.fields.length ? await post("/api/wrappers/preview", current) : {};
  if (request !== latestRequest) return;
  say(verdict, answer.error ?? answer.description ?? "Nothing yet: give an example.", answer.error && "warn");
  showTrials(answer.trials ?? []);
}

function addField() {
  let number = fields.length + 1;
  while (fields.some(({ name }) => name === `field${number}`)) number += 1;
  const field = { name: `field${number}`, attribute: null, examples: [], rejected: [], box: copyOf("field") };
  const [radio, name, kind, remove] = field.box.firstElementChild.children;
  name.value = field.name;
  name.onchange = () => {
    name.value = field.name = name.value.trim() || field.name;
    relearn();
  };
  kind.onchange = () => {
    Object.assign(field, { attribute: kind.value || null, examples: [], rejected: [] });
    relearn();
  };
  remove.onclick = () => {
    fields.splice(fields.indexOf(field), 1);
    field.box.remove();
    if (!fields.length) addField();
    if (!activeField()) fields[0].box.querySelector("[type=radio]").checked = true;
    relearn();
  };
  name.onfocus = kind.onfocus = () => (radio.checked = true);
  fields.push(field);
  document.getElementById("fields").append(field.box);
  radio.checked = true;
  return name;
}

function addExample(value) {
  const field = activeField();
  if (!value) return say(verdict, field.attribute ? "That is not a link." : "That has no text.", "warn");
  if (!isExample(field, value)) field.examples.push(value);
  field.rejected = field.rejected.filter((entry) => entry.value !== value);
  relearn();
}

addEventListener("message", ({ source, data }) => {
  if (source !== viewer.contentWindow || !data.picked) return;
  const field = activeField();
  const valueOf = (pick) => String((field.attribute ? pick?.href : pick?.text) ?? "");
  field.examples = field.examples.filter((example) => example !== valueOf(data.withdrawn));
  addExample(valueOf(data.picked));
});
viewer.addEventListener("load", () => viewer.contentWindow.postMessage({ marks }, "*"));
labelled.onchange = relearn;
document.getElementById("add-field").onclick = () => addField().select();

document.getElementById("typed").onsubmit = (event) => {
  event.preventDefault();
  addExample(event.target.elements.value.value.trim());
  event.target.reset();
};

saveForm?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const answer = await post("/api/wrappers", { ...lesson(), ...Object.fromEntries(new FormData(saveForm)) });
  if (answer.error) return say(saved, answer.error, "bad");
  say(saved, `Saved ${answer.name}, revision ${answer.revision}. The next run applies it. `, "good");
  saved.append(Object.assign(document.createElement("a"), { href: `${root}/wrappers`, textContent: "All wrappers" }));
});

addField();
