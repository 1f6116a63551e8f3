// A file dropped anywhere on the upload page goes into its form.

const form = document.querySelector("form[data-drop]");
const { package: fileInput, name: nameInput } = form.elements;
const note = form.querySelector("[data-drop-note]");

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

function whyNot(transfer) {
  const isFolder = [...transfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (isFolder) return "That is a folder. Pack it as a .zip, and drop that.";
  if (transfer.files.length !== 1) return "Drop one file. Pack several as a .zip first.";
  return "";
}

/** Only as a start: the name is the author's to change. */
function suggestName() {
  const [file] = fileInput.files;
  if (!file || nameInput.value) return;
  const stem = file.name.replace(/(\.tar)?\.\w+$/, "");
  nameInput.value = stem.replace(/[^\p{L}\p{N} .+'()_-]+/gu, " ").trim().slice(0, nameInput.maxLength);
}

document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  form.classList.add("awaiting-drop");
});

document.addEventListener("dragleave", (event) => {
  if (event.relatedTarget === null) form.classList.remove("awaiting-drop");
});

document.addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  form.classList.remove("awaiting-drop");
  const refusal = whyNot(event.dataTransfer);
  note.classList.toggle("bad", refusal !== "");
  note.textContent = refusal || `${event.dataTransfer.files[0].name} is ready to upload.`;
  if (refusal) return;
  fileInput.files = event.dataTransfer.files;
  suggestName();
  fileInput.dispatchEvent(new Event("change"));
});
