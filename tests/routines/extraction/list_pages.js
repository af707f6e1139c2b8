// Lists that load and render their rows in different ways. Each reads /api/people.

const fetchPeople = async (offset, count) => {
  const response = await fetch(`/api/people?offset=${offset}&count=${count}`);
  return response.ok ? response.json() : [];
};

const renderCard = ({ name, city }) =>
  `<div class="card" style="height: 60px"><a href="/people/${name}">${name}</a> <span class="city">${city}</span></div>`;

globalThis.startGrowingList = async (trigger) => {
  let offset = 0;
  let isLoading = false;
  const loadMore = async () => {
    if (isLoading) return;
    isLoading = true;
    const people = await fetchPeople(offset, 15);
    offset += people.length;
    $("#cards").insertAdjacentHTML("beforeend", people.map(renderCard).join(""));
    if (people.length < 15) $("#more")?.remove();
    isLoading = people.length < 15;
  };
  await loadMore();
  if (trigger === "button") $("#more").onclick = loadMore;
  else addEventListener("scroll", () => scrollY + innerHeight > document.body.scrollHeight - 50 && loadMore());
};

/** Reuses twelve absolutely positioned rows, so their order in the DOM is not that on the screen. */
globalThis.startRecyclingGrid = async () => {
  const people = await fetchPeople(0, 1000);
  $("#rows").style.height = `${30 * people.length}px`;
  $("#rows").innerHTML = `<div role="row" style="position: absolute; height: 30px"></div>`.repeat(12);
  const render = () => {
    const start = Math.min(Math.floor($("#viewport").scrollTop / 30), people.length - 12);
    for (let index = start; index < start + 12; index++) {
      const row = $("#rows").children[index % 12];
      row.style.top = `${30 * index}px`;
      row.innerHTML = `<span role="gridcell">${people[index].name}</span> <span role="gridcell">${people[index].city}</span>`;
    }
  };
  $("#viewport").onscroll = render;
  render();
};
