/** Marks a scrolling area that has more below, since phones show no scroll bar. */

// The mark itself may add a gap of this size.
const SLACK_PX = 8;

export function markOverflow(): void {
  for (const area of document.querySelectorAll(".scrolls")) {
    area.classList.toggle("more", area.scrollHeight - area.clientHeight - area.scrollTop > SLACK_PX);
  }
}
