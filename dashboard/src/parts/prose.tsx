import type { ComponentChildren, VNode } from "preact";
import { piecesOf } from "../markdown.js";

interface ProseProps {
  text: string;
  /** Draws the text of one piece, which begins at `start` in the whole. */
  show?(piece: string, start: number): ComponentChildren;
}

/** An agent's Markdown. Only code and emphasis are styled, so it can hold no link, image or HTML. */
export function Prose({ text, show = (piece) => piece }: ProseProps): VNode {
  return (
    <>
      {piecesOf(text).map(({ style, text: piece, start }) => (
        <span key={start} class={`prose-${style}`}>
          {show(piece, start)}
        </span>
      ))}
    </>
  );
}
