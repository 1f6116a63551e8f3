// A file dropped anywhere on the upload page goes into its form.

const form = document.querySelector("form[data-drop]");
const { package: fileInput, name: nameInput } = form.elements;
const note = form.querySelector("[data-drop-note]");

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

function getDropError(transfer) {
  const isFolder = [...transfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (isFolder) return "That is a folder. Pack it as a .zip, and drop that.";
  if (transfer.files.length !== 1) return "Drop one file. Pack several as a .zip first.";
  return "";
}

/** Fill in an empty name field from the file's name. */
function suggestName() {
  const [file] = fileInput.files;
  if (!file || nameInput.value) return;
  const stem = file.name.replace(/(\.tar)?\.\w+$/, "");
  nameInput.value = stem.replace(/[^\p{L}\p{N} .+'()_-]+/gu, " ").trim().slice(0, nameInput.maxLength);
}

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  form.classList.add("awaiting-drop");
});

document.addEventListener("dragleave", (event) => {
  if (event.relatedTarget === null) form.classList.remove("awaiting-drop");
});

document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  form.classList.remove("awaiting-drop");
  const error = getDropError(event.dataTransfer);
  note.classList.toggle("bad", error !== "");
  note.textContent = error || `${event.dataTransfer.files[0].name} is ready to upload.`;
  if (error) return;
  fileInput.files = event.dataTransfer.files;
  suggestName();
  fileInput.dispatchEvent(new Event("change"));
});
