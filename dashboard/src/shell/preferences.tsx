import { type LucideIcon, Monitor, Moon, Sun } from "lucide-react";
import { language, phrases } from "../language/language";
import { preference, useStore } from "../store";
import { Segments } from "../ui/controls";

/** Light, dark, or as the system has it. */
export const theme = preference("theme", ["system", "light", "dark"], "system");

const t = phrases({
  language: ["Language", "Ngôn ngữ"],
  theme: ["Theme", "Giao diện"],
  system: ["As the system", "Theo hệ thống"],
  light: ["Light", "Sáng"],
  dark: ["Dark", "Tối"],
});

/** The switches for language and theme. */
export function Preferences() {
  const named = (Icon: LucideIcon, name: string) => <Icon role="img" aria-label={name} />;
  return (
    <div className="preferences">
      <Segments
        label={t.language}
        value={useStore(language)}
        onChange={language.set}
        options={[
          ["en", "EN"],
          ["vi", "VI"],
        ]}
      />
      <Segments
        label={t.theme}
        value={useStore(theme)}
        onChange={theme.set}
        options={[
          ["system", named(Monitor, t.system)],
          ["light", named(Sun, t.light)],
          ["dark", named(Moon, t.dark)],
        ]}
      />
    </div>
  );
}
