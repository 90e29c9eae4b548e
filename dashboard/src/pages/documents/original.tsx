import { ChevronLeft, ChevronRight, FileText, ImageOff, ZoomIn, ZoomOut } from "lucide-react";
import type { DocumentRecord } from "millrace/documents";
import { useEffect, useRef, useState } from "react";
import { request } from "../../api/http";
import { phrases } from "../../language/language";
import { at, useQuery } from "../../routing/location";
import { Badge } from "../../ui/badge";
import { Card } from "../../ui/layout";
import { Empty } from "../../ui/states";

/** Below this, OCR has probably misread some words. */
const SURE = 80;

const t = phrases({
  title: ["Original", "Bản gốc"],
  page: (page: number, count: number) => [`Page ${page} of ${count}`, `Trang ${page}/${count}`],
  previous: ["Previous page", "Trang trước"],
  next: ["Next page", "Trang sau"],
  zoom: ["Zoom", "Phóng to"],
  textLayer: ["Text layer", "Văn bản có sẵn"],
  ocr: (confidence: number) => [`OCR, ${confidence}% sure`, `OCR, độ tin cậy ${confidence}%`],
  noPages: ["A Word file has no pages to show", "Tệp Word không có bản xem trước"],
  downloadIt: ["Download it to see its layout.", "Hãy tải xuống để xem bố cục gốc."],
  failed: ["This page could not be drawn", "Không hiển thị được trang này"],
});

/** The original, a page at a time. The server draws each page, so the browser never opens the uploaded file. */
export function Original({ record: { id, pageCount, pages } }: { record: DocumentRecord }) {
  const [query, setQuery] = useQuery();
  const [isZoomed, setZoomed] = useState(false);
  if (!pageCount) {
    return (
      <Card title={t.title}>
        <Empty icon={FileText} tone="plain" title={t.noPages} text={t.downloadIt} />
      </Card>
    );
  }
  const page = Math.min(pageCount, Math.max(1, Math.trunc(Number(query.page)) || 1));
  const reading = pages.find(({ number }) => number === page);
  const turn = (to: number) => () => setQuery({ page: to }, { replace: true });
  const controls = (
    <div className="row tight">
      {reading?.source === "text" && <Badge>{t.textLayer}</Badge>}
      {reading?.source === "ocr" && (
        <Badge tone={reading.confidence < SURE ? "warn" : "live"}>{t.ocr(Math.round(reading.confidence))}</Badge>
      )}
      <button
        type="button"
        className="button icon"
        aria-label={t.previous}
        disabled={page === 1}
        onClick={turn(page - 1)}
      >
        <ChevronLeft />
      </button>
      <small>{t.page(page, pageCount)}</small>
      <button
        type="button"
        className="button icon"
        aria-label={t.next}
        disabled={page === pageCount}
        onClick={turn(page + 1)}
      >
        <ChevronRight />
      </button>
      <button
        type="button"
        className="button icon"
        aria-label={t.zoom}
        aria-pressed={isZoomed}
        onClick={() => setZoomed(!isZoomed)}
      >
        {isZoomed ? <ZoomOut /> : <ZoomIn />}
      </button>
    </div>
  );
  return (
    <Card flush title={t.title} aside={controls}>
      <div className="sheet" data-zoomed={isZoomed}>
        <Picture key={page} path={at`v1/documents/${id}/pages/${page}/image`} label={t.page(page, pageCount)} />
      </div>
    </Card>
  );
}

/** An `<img>` could not send the key, and a canvas needs no `blob:` URL. */
function Picture({ path, label }: { path: string; label: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [state, setState] = useState<"loading" | "drawn" | Error>("loading");
  useEffect(() => {
    const leaving = new AbortController();
    const picture = request(path, { signal: leaving.signal }).then((response) => response.blob());
    picture.catch(setState);
    let drawnWidth = 0;
    // A canvas that is shrunk by CSS drops thin strokes, so the picture is scaled to the pixels that it gets.
    async function draw(target: HTMLCanvasElement) {
      const resizeWidth = Math.round(target.clientWidth * devicePixelRatio);
      if (resizeWidth === drawnWidth || resizeWidth === 0) return;
      drawnWidth = resizeWidth;
      const bitmap = await createImageBitmap(await picture, { resizeWidth, resizeQuality: "high" });
      if (resizeWidth !== drawnWidth) return;
      Object.assign(target, { width: bitmap.width, height: bitmap.height });
      target.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
      setState("drawn");
    }
    const observer = new ResizeObserver(() => canvas.current && draw(canvas.current).catch(setState));
    if (canvas.current) observer.observe(canvas.current);
    return () => {
      observer.disconnect();
      leaving.abort();
    };
  }, [path]);

  if (state instanceof Error) return <Empty icon={ImageOff} tone="plain" title={t.failed} text={state.message} />;
  return <canvas ref={canvas} width={210} height={297} role="img" aria-label={label} aria-busy={state === "loading"} />;
}
