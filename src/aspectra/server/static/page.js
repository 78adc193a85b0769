"use strict";

const byId = (id) => document.getElementById(id);

const NOTHING_FOUND = {
  ok: "No praise or complaint was found.",
  empty: "There is no text to analyse.",
  unsupported_language: "The text is not in the model's language.",
};

async function post(url, body, headers = {}) {
  const key = byId("key").value;
  if (key) headers.Authorization = `Bearer ${key}`;
  const response = await fetch(url, { method: "POST", body, headers });
  if (response.status === 401) {
    byId("key-field").hidden = false;
    byId("key").focus();
    throw new Error("Enter this server's API key above, and try again.");
  }
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

// Runs `work` when the form is sent, and shows the message that it returns or throws.
function onSubmit(form, work) {
  const status = form.querySelector("[role=status]");
  const button = form.querySelector("button");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    status.textContent = "Working…";
    status.textContent = await work(form).catch((error) => error.message);
    button.disabled = false;
  });
}

onSubmit(byId("paste"), async () => {
  const table = byId("opinions");
  table.hidden = true;
  const body = JSON.stringify({ text: byId("text").value });
  const result = await (await post("analyze", body, { "Content-Type": "application/json" })).json();
  table.tBodies[0].replaceChildren();
  for (const { aspect, expression, polarity, confidence } of result.opinions) {
    const row = table.tBodies[0].insertRow();
    row.className = polarity ?? "";
    const sure = confidence === null ? "" : `${Math.round(100 * confidence)}%`;
    for (const text of [aspect?.text ?? "(not named)", expression?.text, polarity, sure]) {
      row.insertCell().textContent = text ?? "";
    }
  }
  table.hidden = result.opinions.length === 0;
  return table.hidden ? (result.error ?? NOTHING_FOUND[result.status]) : "";
});

onSubmit(byId("upload"), async (form) => {
  byId("links").hidden = true;
  const [file] = byId("file").files;
  const options = [...new FormData(form)].filter(([, value]) => value);
  const query = new URLSearchParams([["name", file.name], ...options]);
  const report = await (await post(`report?${query}`, file)).blob();
  URL.revokeObjectURL(byId("open").href);
  byId("open").href = byId("save").href = URL.createObjectURL(report);
  byId("links").hidden = false;
  return "The report is ready.";
});
