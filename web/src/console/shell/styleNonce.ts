/**
 * The content security policy allows only styles that carry this page's nonce. Ant Design has a
 * setting for that, but its tables ignore it when they measure a scroll bar, so it is added here.
 */

const nonce = document.querySelector<HTMLElement>("meta[name=style-nonce]")?.nonce;
const create = document.createElement.bind(document);

document.createElement = (tag: string, options?: ElementCreationOptions) =>
  Object.assign(create(tag, options), tag === "style" && { nonce });
